package dev.txgate.internal.pipeline;

import dev.txgate.api.CheckViolationException;
import dev.txgate.api.GateException;
import dev.txgate.internal.plan.PlanContext;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Commit;
import dev.txgate.internal.sql.statement.Classification.Control;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.ScriptStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A script that publishes a load: all of it, in one guarded transaction, or none. */
final class PublishScript {
    private static final Set<Control> ENDINGS = Set.of(
            Control.BEGIN,
            Control.COMMIT,
            Control.PREPARE_COMMIT,
            Control.ROLLBACK,
            Control.EMBEDDED_TRANSACTION_CONTROL);

    private final List<ScriptStatement> parts;
    private final PlanContext context;

    /** Throws unless the script can run as one transaction. */
    PublishScript(String script, SqlSyntax syntax, PlanContext context) throws GateException {
        this.context = context;
        List<ScriptStatement> all = ScriptStatement.split(script, syntax);
        boolean bracketed = all.size() > 1
                && all.get(0).script().control() == Control.BEGIN
                && !all.get(0).script().has(Trait.NAMES_ISOLATION)
                && all.get(all.size() - 1).script().control() == Control.COMMIT;
        parts = bracketed ? all.subList(1, all.size() - 1) : all;
        if (parts.isEmpty()) {
            throw new GateException("The publish script has no statement", GateException.BAD_CONFIGURATION);
        }
        for (ScriptStatement part : parts) {
            Classification read = part.script();
            if (context.configuration().variables().keySet().stream()
                    .anyMatch(name -> part.sql().contains("${" + name + "}"))) {
                throw unfit(part, "has a variable, and only checks get their values; write the value in the script");
            }
            if (ENDINGS.contains(read.control()) || read.has(Trait.CHANGES_MODE)) {
                throw unfit(part, "controls the transaction; remove it, since txgate opens and commits one");
            }
            if (parts.size() > 1 && read.control() == Control.EXECUTE) {
                throw unfit(part, "runs SQL from a string, which may end the transaction; write the statement itself");
            }
            if (parts.size() > 1 && read.commit() != Commit.NO && !read.has(Trait.CALLS_PROCEDURE)) {
                throw unfit(
                        part,
                        "commits by itself on this database, so half the script could be published; run it apart");
            }
        }
    }

    private static GateException unfit(ScriptStatement part, String why) {
        return new GateException(where(part) + " " + why, GateException.BAD_CONFIGURATION);
    }

    private static String where(ScriptStatement part) {
        return "The statement at line " + part.line() + " of the publish script";
    }

    /** Runs on a guarded connection in auto-commit mode, and leaves it so. Returns the failure; null if committed. */
    @Nullable
    SQLException run(Connection guarded) throws SQLException {
        guarded.setAutoCommit(false);
        SQLException failure = null;
        boolean committed = false;
        try {
            for (ScriptStatement part : parts) {
                execute(guarded, part);
            }
            commit(guarded);
            committed = true;
        } catch (SQLException e) {
            failure = e;
        } finally {
            try {
                if (!committed) {
                    guarded.rollback();
                }
                guarded.setAutoCommit(true);
            } catch (SQLException broken) { // the outcome is settled, and nothing may commit what is left
                guarded.close();
            }
        }
        return failure;
    }

    /** Reads every result to its end, since an error can wait in any row of any of them. */
    private void execute(Connection guarded, ScriptStatement part) throws SQLException {
        try (Statement statement = guarded.createStatement()) {
            boolean hasRows = statement.execute(part.sql());
            while (hasRows || statement.getUpdateCount() != -1) {
                if (hasRows) {
                    ResultSet rows = statement.getResultSet();
                    while (rows.next()) {
                        // only an error matters
                    }
                }
                hasRows = statement.getMoreResults();
            }
        } catch (SQLException e) {
            throw failure(where(part), e);
        }
    }

    /** A deferred constraint fails here, and its message can quote a value like any other. */
    private void commit(Connection guarded) throws SQLException {
        try {
            guarded.commit();
        } catch (GateException e) {
            throw e;
        } catch (SQLException e) {
            throw failure("The commit of the publish script", e);
        }
    }

    private SQLException failure(String what, SQLException e) {
        if (e instanceof CheckViolationException) {
            return e;
        }
        boolean mayShowValues =
                e instanceof GateException || context.configuration().mask().isEmpty();
        String why = context.dialect().errors().describe(e, mayShowValues);
        return new SQLException(what + " failed: " + why, e.getSQLState(), e);
    }
}
