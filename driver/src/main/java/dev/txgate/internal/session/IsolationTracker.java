package dev.txgate.internal.session;

import dev.txgate.internal.connection.IsolationLevel;
import dev.txgate.internal.dialect.TransactionBehaviour;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.util.EnumSet;
import java.util.Set;

/** The isolation levels that a session's transaction may be running at. There are several after a change whose effect is not certain. */
final class IsolationTracker {
    private final TransactionBehaviour behaviour;
    private final Set<IsolationLevel> levels = EnumSet.noneOf(IsolationLevel.class);

    IsolationTracker(TransactionBehaviour behaviour) {
        this.behaviour = behaviour;
    }

    Set<IsolationLevel> levels() {
        return levels;
    }

    /** Notes the level that the database has reported. */
    void read(IsolationLevel level) {
        if (behaviour.reportsOpenTransactionLevel() || behaviour.commitsWhenLevelIsSet()) {
            levels.clear();
        }
        levels.add(level);
    }

    /** Notes a statement. One that sets a level for a single transaction cannot be read back on every database. */
    void ran(Classification classification) {
        if (classification.has(Trait.NAMES_ISOLATION) && !behaviour.reportsOpenTransactionLevel()) {
            levels.addAll(Set.of(IsolationLevel.READ_COMMITTED, IsolationLevel.SERIALIZABLE));
            if (classification.has(Trait.NAMES_READ_UNCOMMITTED)) {
                levels.add(IsolationLevel.READ_UNCOMMITTED);
            }
        }
    }

    void setThroughJdbc(IsolationLevel level, boolean transactionHasStarted) {
        if (levels.size() == 1 && (!transactionHasStarted || behaviour.reportsOpenTransactionLevel())) {
            levels.clear();
        }
        levels.add(level);
    }

    void transactionEnded(IsolationLevel sessionLevel) {
        if (levels.size() > 1) {
            levels.retainAll(Set.of(sessionLevel));
        }
    }

    void forget() {
        levels.clear();
    }
}
