package dev.txgate.internal.dialect.postgresql;

import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ScalarQuery;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The role that a check runs as. It is only ever taken inside a savepoint, and left by going back to that. The server
 * does so by itself on an error, and it restores whichever role the application had set.
 */
record PostgreSqlRole(String name) {
    private static final ErrorClassifier ERRORS = new PostgreSqlErrors();

    /**
     * The search path is fixed first, since {@code "$user"} would come to mean the role. The server passes over a schema
     * that the role may not use, and a name could then mean something in the next; the last item makes that an error.
     */
    private static final String TAKE = """
            SELECT pg_catalog.set_config('search_path', pg_catalog.array_to_string(
                ARRAY(SELECT pg_catalog.quote_ident(s) FROM pg_catalog.unnest(schemas) s), ','), true),
              pg_catalog.set_config('row_security', 'off', true),
              pg_catalog.set_config('role', ?, true),
              (SELECT pg_catalog.count(pg_catalog.to_regclass(pg_catalog.format('%I.txgate', s)))
                FROM pg_catalog.unnest(schemas) s)
            FROM pg_catalog.current_schemas(false) schemas""";

    /**
     * The queries that can share a statement.
     *
     * @param role null for the application's own
     * @param positions where each query stands among all
     */
    record Group(@Nullable PostgreSqlRole role, List<Integer> positions, List<ScalarQuery> scalars) {
        /** Puts the group's values in their places among all. */
        void place(List<@Nullable Object> own, List<@Nullable Object> all) {
            for (int i = 0; i < positions.size(); i++) {
                all.set(positions.get(i), own.get(i));
            }
        }
    }

    /** Sorts queries by their roles. Those without one come last. */
    static List<Group> groups(List<ScalarQuery> scalars) {
        Map<String, Group> byRole = new LinkedHashMap<>();
        Group own = new Group(null, new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < scalars.size(); i++) {
            String role = scalars.get(i).role();
            Group group = role == null
                    ? own
                    : byRole.computeIfAbsent(
                            role, name -> new Group(new PostgreSqlRole(name), new ArrayList<>(), new ArrayList<>()));
            group.positions.add(i);
            group.scalars.add(scalars.get(i));
        }
        List<Group> groups = new ArrayList<>(byRole.values());
        if (!own.scalars.isEmpty()) {
            groups.add(own);
        }
        return groups;
    }

    /** Returns the one statement that takes the role. After it, a policy that would hide rows raises an error. */
    BoundQuery take() {
        return BoundQuery.of(TAKE, name);
    }

    /** Returns the error of a query that ran as this role, with its fix where that is known, and with no stored value. */
    SQLException explain(SQLException e) {
        String role = new PostgreSqlWriter().quote(name);
        String routine = PgJdbc.routine(e);
        boolean denied = ErrorClassifier.hasState(e, "42501");
        if (routine.equals("call_string_check_hook") && !PgJdbc.cameFromFunction(e)) {
            return denied
                    ? new SQLException(
                            "this user may not become the role " + role + ". Run: GRANT " + role
                                    + " TO the user who connects",
                            "42501")
                    : new SQLException(
                            "there is no role " + role + ". Correct `role`, or run: CREATE ROLE " + role + " BYPASSRLS",
                            "42704");
        }
        if (denied && routine.equals("check_enable_rls")) {
            return new SQLException(
                    "row-level security would hide rows from the role " + role + ". Run: ALTER ROLE " + role
                            + " BYPASSRLS. The owner of a view or of a SECURITY DEFINER function that the check uses must see all rows too",
                    "42501");
        }
        SQLException shown = ERRORS.quotesNoValue(e) || e.getCause() instanceof IOException ? e : withoutMessage(e);
        return denied
                ? new SQLException(
                        shown.getMessage() + ". Grant the role " + role
                                + " USAGE on the schemas of the search path, and SELECT on what the check reads",
                        "42501")
                : shown;
    }

    /** Returns an error with the same SQLState, and nothing that could quote a hidden row. */
    static SQLException withoutMessage(SQLException e) {
        return new SQLException(
                "the database reported SQLState " + e.getSQLState()
                        + "; its message is left out, since it may quote a row that this user may not see",
                e.getSQLState());
    }
}
