package dev.txgate.internal.timer;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The threads that run timeouts. They end when they are idle, so that they keep no class loader from being unloaded,
 * as the JDK's own timer does.
 */
public final class Timeouts {
    private static final AtomicBoolean HAS_EARLIER_TASK = new AtomicBoolean();
    private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(2, task -> {
        Thread thread = new Thread(task, "txgate-timeout");
        thread.setDaemon(true);
        return thread;
    });

    static {
        TIMER.setRemoveOnCancelPolicy(true);
        TIMER.setKeepAliveTime(2, TimeUnit.SECONDS);
        TIMER.allowCoreThreadTimeOut(true);
    }

    private Timeouts() {}

    /** Runs the task after a delay, and then again and again until it is cancelled. */
    public static Future<?> repeat(Runnable task, long delayMillis, long intervalMillis) {
        // A task that is due before all others wakes the timer's thread, which costs more than a quick check does.
        if (!HAS_EARLIER_TASK.get() && HAS_EARLIER_TASK.compareAndSet(false, true)) {
            Future<?> unused = TIMER.schedule(() -> HAS_EARLIER_TASK.set(false), 1, TimeUnit.SECONDS);
        }
        return TIMER.scheduleWithFixedDelay(task, delayMillis, intervalMillis, TimeUnit.MILLISECONDS);
    }
}
