package dev.txgate.internal.jdbc;

import dev.txgate.internal.connection.SqlRunner.RowHandler;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A forward-only result whose rows the gate sees as the application reads them. The gate reads the first row ahead, so
 * it has the key of a one-row insert even if the commit comes before the application looks.
 */
final class WatchedResultSet extends GuardedResultSet {
    private final RowHandler handler;
    private final Runnable atEnd;
    private boolean ahead;
    private boolean finished;

    WatchedResultSet(GuardedStatement<?> owner, ResultSet delegate, RowHandler handler, Runnable atEnd)
            throws SQLException {
        super(owner, delegate);
        this.handler = handler;
        this.atEnd = atEnd;
        ahead = advance();
    }

    private boolean advance() throws SQLException {
        boolean found = super.next();
        if (found) {
            handler.accept(delegate);
        } else if (!finished) {
            finished = true;
            atEnd.run();
        }
        return found;
    }

    /** Shows the gate the rows that the application leaves unread. */
    void finish() throws SQLException {
        while (!finished && !delegate.isClosed()) {
            advance();
        }
    }

    @Override
    public boolean next() throws SQLException {
        if (ahead && !delegate.isClosed()) {
            ahead = false;
            return true;
        }
        return advance();
    }

    @Override
    public boolean isBeforeFirst() throws SQLException {
        return super.isBeforeFirst() || ahead;
    }

    @Override
    public boolean isFirst() throws SQLException {
        return super.isFirst() && !ahead;
    }

    @Override
    public boolean isLast() throws SQLException {
        return super.isLast() && !ahead;
    }

    @Override
    public int getRow() throws SQLException {
        return ahead ? 0 : super.getRow();
    }

    @Override
    public void close() throws SQLException {
        try {
            finish();
        } finally {
            super.close();
        }
    }
}
