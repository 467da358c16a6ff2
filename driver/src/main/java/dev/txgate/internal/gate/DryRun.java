package dev.txgate.internal.gate;

import dev.txgate.api.Check;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.Query;
import dev.txgate.internal.dialect.Race;
import dev.txgate.internal.dialect.TableId;
import dev.txgate.internal.dialect.Wire;
import dev.txgate.internal.sql.TableName;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Has the database compile each check's queries, and finds what would keep a check from guarding. */
record DryRun(Wire wire, Plan plan, Race race) {
    /** Returns each problem as {@code file:line: check 'name': cause}. The connection is in auto-commit mode. */
    List<String> problems() throws SQLException {
        List<String> problems = new ArrayList<>();
        for (PlannedCheck planned : plan.checks) {
            Check check = planned.rule.check;
            for (String problem : problems(planned)) {
                problems.add(Text.oneLine((check.origin() == null ? "" : check.origin() + ": ") + "check '"
                        + check.name() + "': " + problem));
            }
        }
        return problems;
    }

    private List<String> problems(PlannedCheck check) throws SQLException {
        List<String> found = new ArrayList<>();
        Dialect dialect = plan.database.dialect;
        if (compiles("the query", check.scalar(null), found)) {
            compiles("the row query", check.rows(null), found);
            compiles("the count of its table", check.total(), found);
            for (TableId table : check.footing.resolved().values()) {
                if (check.footing.reads().contains(table)) { // some databases test rights only on execution
                    attempt(
                            "reading " + table,
                            () -> wire.execute("SELECT 1 FROM " + dialect.quote(table) + " WHERE 1 = 0"),
                            found);
                }
            }
        }
        List<TableName> named = new ArrayList<>(Objects.requireNonNullElse(check.rule.watch(), List.of()));
        if (check.rule.table != null && check.rule.check.table() != null) {
            named.add(check.rule.table);
        }
        for (TableName name : named) {
            if (plan.catalog.listsEveryTable()
                    && plan.catalog.namesakes(name.key()).isEmpty()) {
                found.add("there is no table " + name + "; correct `watch` or `table`");
            }
        }
        if (check.needsLock() && !check.footing.watched().isEmpty()) {
            attempt("guarding a commit", () -> dialect.locking(wire, race), found);
        }
        return found;
    }

    private boolean compiles(String what, @Nullable Query query, List<String> found) throws SQLException {
        return query == null
                || attempt(
                        what,
                        () -> {
                            try (PreparedStatement statement = wire.connection().prepareStatement(query.sql())) {
                                statement.getMetaData();
                            }
                        },
                        found);
    }

    private boolean attempt(String what, Guard.Action action, List<String> found) throws SQLException {
        try {
            action.run();
            return true;
        } catch (SQLException e) {
            if (plan.database.dialect.isLost(wire, e)) {
                throw e;
            }
            found.add(what + " fails: " + new Evaluation(wire, plan.database).describe(e, true));
            return false;
        }
    }
}
