package dev.txgate.joins;

import static dev.txgate.joins.DuckDbWorkspace.literal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A place in DuckDB's plan of a query, before it is optimised.
 *
 * @param values the plan's plain values by their JSON paths, such as $.plans[0].type
 */
record PlanNode(Map<String, String> values, String path) {

    /** Compiles a query without running it. If that fails, the root has an {@code error_message}. */
    static PlanNode of(Statement statement, String query) throws SQLException {
        Map<String, String> values = new LinkedHashMap<>();
        try (ResultSet rows = statement.executeQuery(
                "SELECT fullkey, atom ->> '$' FROM json_tree(json_serialize_plan(" + literal(query)
                        + ", skip_null := true, skip_empty := true, optimize := false)) WHERE atom IS NOT NULL")) {
            while (rows.next()) {
                values.put(rows.getString(1).replace("\"", ""), String.valueOf(rows.getString(2)));
            }
        }
        return new PlanNode(values, "$");
    }

    /** Returns a value below this node; empty if there is none. */
    String get(String key) {
        return values.getOrDefault(path + "." + key, "");
    }

    PlanNode at(String key) {
        return new PlanNode(values, path + "." + key);
    }

    /** Returns the expressions of a list. */
    List<PlanNode> list(String key) {
        List<PlanNode> nodes = new ArrayList<>();
        while (!get(key + "[" + nodes.size() + "].type").isEmpty()) {
            nodes.add(at(key + "[" + nodes.size() + "]"));
        }
        return nodes;
    }

    /** Returns the nodes of the whole plan whose value for a key starts so. */
    List<PlanNode> find(String key, String start) {
        String suffix = "." + key;
        return values.entrySet().stream()
                .filter(entry ->
                        entry.getKey().endsWith(suffix) && entry.getValue().startsWith(start))
                .map(entry -> new PlanNode(
                        values, entry.getKey().substring(0, entry.getKey().length() - suffix.length())))
                .toList();
    }

    /** Returns the name of the function that it calls, without its schema. */
    String function() {
        String name = "";
        for (int i = 0; !get("qname.path[" + i + "]").isEmpty(); i++) {
            name = get("qname.path[" + i + "]");
        }
        return name;
    }
}
