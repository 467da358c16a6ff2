package dev.txgate.internal.session;

import dev.txgate.internal.connection.Isolation;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.sql.statement.Script;
import dev.txgate.internal.sql.statement.Script.Trait;
import java.util.EnumSet;
import java.util.Set;

/** The isolation levels that a session's transaction may be running at. There are several after a change whose effect is not certain. */
final class IsolationTracker {
    private final TransactionBehaviour behaviour;
    private final Set<Isolation> levels = EnumSet.noneOf(Isolation.class);

    IsolationTracker(TransactionBehaviour behaviour) {
        this.behaviour = behaviour;
    }

    Set<Isolation> levels() {
        return levels;
    }

    /** Notes the level that the database has reported. */
    void read(Isolation level) {
        if (behaviour.reportsOpenTransactionLevel() || behaviour.commitsWhenLevelIsSet()) {
            levels.clear();
        }
        levels.add(level);
    }

    /** Notes a statement. One that sets a level for a single transaction cannot be read back on every database. */
    void ran(Script script) {
        if (script.has(Trait.NAMES_ISOLATION) && !behaviour.reportsOpenTransactionLevel()) {
            levels.addAll(Set.of(Isolation.READ_COMMITTED, Isolation.SERIALIZABLE));
            if (script.has(Trait.NAMES_READ_UNCOMMITTED)) {
                levels.add(Isolation.READ_UNCOMMITTED);
            }
        }
    }

    void setThroughJdbc(Isolation level, boolean transactionHasStarted) {
        if (levels.size() == 1 && (!transactionHasStarted || behaviour.reportsOpenTransactionLevel())) {
            levels.clear();
        }
        levels.add(level);
    }

    void transactionEnded(Isolation sessionLevel) {
        if (levels.size() > 1) {
            levels.retainAll(Set.of(sessionLevel));
        }
    }

    void forget() {
        levels.clear();
    }
}
