package dev.txgate.internal.commit;

import dev.txgate.api.GateListener;
import dev.txgate.api.Verdict;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The application's listeners on one gate. Thread-safe. */
public final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    private final Set<GateListener> listeners = new CopyOnWriteArraySet<>();

    public void addListener(GateListener listener) {
        listeners.add(listener);
    }

    public void removeListener(GateListener listener) {
        listeners.remove(listener);
    }

    boolean hasListeners() {
        return !listeners.isEmpty();
    }

    void publish(Verdict verdict) {
        for (GateListener listener : listeners) {
            try {
                listener.onVerdict(verdict);
            } catch (Throwable e) { // the outcome is settled, and the application must be told that and nothing else
                LOG.error("The listener {} threw", listener.getClass().getName(), e);
            }
        }
    }
}
