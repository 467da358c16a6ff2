package dev.txgate.internal.dialect;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cancels a statement at a deadline. JDBC's own query timeout counts whole seconds, and on some drivers bounds only
 * the wait for a lock.
 */
final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
    private static final long REPEAT_MILLIS = 200;
    private static final AtomicBoolean HAS_EARLIER_ALARM = new AtomicBoolean();
    private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(2, task -> {
        Thread thread = new Thread(task, "txgate-timeout");
        thread.setDaemon(true);
        return thread;
    });

    static {
        TIMER.setRemoveOnCancelPolicy(true);
        TIMER.setKeepAliveTime(10, TimeUnit.SECONDS);
        TIMER.allowCoreThreadTimeOut(true);
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final Statement statement;
    private final ScheduledFuture<?> alarm;
    private boolean stopped;
    private boolean fired;

    Watchdog(Statement statement, Deadline deadline) {
        this.statement = statement;
        // The timer's thread is woken for an alarm that is due before all others, which costs more than a quick check
        // does.
        if (!HAS_EARLIER_ALARM.get() && HAS_EARLIER_ALARM.compareAndSet(false, true)) {
            ScheduledFuture<?> unused = TIMER.schedule(() -> HAS_EARLIER_ALARM.set(false), 1, TimeUnit.SECONDS);
        }
        // A cancel that comes before the statement has started is lost, so repeat it.
        alarm = TIMER.scheduleWithFixedDelay(this::fire, deadline.millisLeft(), REPEAT_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void fire() {
        lock.lock();
        try {
            if (!stopped) {
                fired = true;
                statement.cancel();
            }
        } catch (SQLException e) {
            LOG.warn("Could not cancel a check that ran past its timeout (SQLState {})", e.getSQLState());
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether it fired. It waits for a cancel that is under way, which could else hit the next statement. */
    boolean stop() {
        alarm.cancel(false);
        lock.lock();
        try {
            stopped = true;
            return fired;
        } finally {
            lock.unlock();
        }
    }
}
