package dev.txgate.internal.connection;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** SQL for a prepared statement, and the values of its parameters. */
public record BoundQuery(String sql, List<Object> parameters) {

    public static BoundQuery of(String sql, Object... parameters) {
        return new BoundQuery(sql, List.of(parameters));
    }

    /** Builds a query from parts. */
    public static final class QueryBuilder {
        private final StringJoiner sql = new StringJoiner("");
        private final List<Object> parameters = new ArrayList<>();

        public QueryBuilder add(String text) {
            sql.add(text);
            return this;
        }

        public QueryBuilder add(BoundQuery query) {
            parameters.addAll(query.parameters());
            return add(query.sql());
        }

        public QueryBuilder add(String placeholder, Object parameter) {
            parameters.add(parameter);
            return add(placeholder);
        }

        public BoundQuery build() {
            return new BoundQuery(sql.toString(), parameters);
        }
    }
}
