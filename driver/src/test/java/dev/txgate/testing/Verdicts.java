package dev.txgate.testing;

import dev.txgate.api.CheckResult;
import dev.txgate.api.GateListener;
import dev.txgate.api.TxGateConnection;
import dev.txgate.api.Verdict;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A listener that keeps what it hears. */
public final class Verdicts implements GateListener {
    private final List<Verdict> heard = new ArrayList<>();

    public static Verdicts of(Connection connection) throws SQLException {
        Verdicts verdicts = new Verdicts();
        connection.unwrap(TxGateConnection.class).addListener(verdicts);
        return verdicts;
    }

    @Override
    public synchronized void onVerdict(Verdict verdict) {
        heard.add(verdict);
    }

    /** Returns the verdicts since the last call. */
    public synchronized List<Verdict> take() {
        List<Verdict> taken = List.copyOf(heard);
        heard.clear();
        return taken;
    }

    /** Returns the results since the last call. */
    public List<CheckResult> takeResults() {
        return take().stream().flatMap(verdict -> verdict.results().stream()).toList();
    }

    public static List<CheckResult> all(Connection connection) throws SQLException {
        List<CheckResult> results =
                connection.unwrap(TxGateConnection.class).checkAll().results();
        connection.rollback();
        return results;
    }
}
