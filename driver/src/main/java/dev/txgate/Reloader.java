package dev.txgate;

import dev.txgate.api.GateException;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.config.loader.ConfigurationLoader;
import dev.txgate.internal.config.loader.ConfigurationLoader.Loaded;
import dev.txgate.internal.config.reader.CheckValidator;
import dev.txgate.internal.gate.Gate;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a gate's files again: on request, and at the interval that they set. */
final class Reloader implements Gate.Reloading {
    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(50);

    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Gate gate;
    private final @Nullable String location;
    private final UnaryOperator<Configuration> finishing;

    /** The fingerprint of the files as they were last acted on, and as they were last seen. */
    private String handled;

    private String seen;
    private boolean watching;

    /** The finishing adds what the builder and the settings say to what the files do. */
    private Reloader(Gate gate, @Nullable String location, Loaded first, UnaryOperator<Configuration> finishing) {
        this.gate = gate;
        this.location = location;
        this.finishing = finishing;
        handled = first.fingerprint();
        seen = handled;
    }

    /** Returns a gate on the files at the location, which can be reloaded. */
    static Gate gate(@Nullable String location, UnaryOperator<Configuration> finishing) throws GateException {
        Loaded first = ConfigurationLoader.read(location, Gate::validate);
        Gate gate = new Gate(finishing.apply(first.configuration()));
        Reloader reloader = new Reloader(gate, location, first, finishing);
        gate.reloadWith(reloader);
        reloader.watchIfAsked();
        return gate;
    }

    @Override
    public synchronized void reload() throws GateException {
        try {
            Loaded loaded = read(Gate::validate);
            gate.replace(finishing.apply(loaded.configuration()));
            handled = loaded.fingerprint();
        } catch (GateException e) {
            LOG.error("The edited configuration is not used, and the old checks stay. {}", e.getMessage());
            throw e;
        }
        LOG.info(
                "The configuration was read again: {} checks, in the mode {}",
                gate.configuration().checks().size(),
                gate.configuration().mode());
        watchIfAsked();
    }

    private Loaded read(CheckValidator validator) throws GateException {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return ConfigurationLoader.read(location, validator);
        } finally {
            thread.setContextClassLoader(own);
        }
    }

    private synchronized void watchIfAsked() {
        if (!watching && !gate.configuration().reload().isZero()) {
            watching = true;
            // The thread must not keep a gate alive that the application has let go of.
            WeakReference<Reloader> self = new WeakReference<>(this);
            Thread thread = new Thread(() -> watch(self), "txgate-reload");
            thread.setDaemon(true);
            thread.setContextClassLoader(null);
            thread.start();
        }
    }

    private static void watch(WeakReference<Reloader> self) {
        try {
            for (Duration pause = look(self); !pause.isZero(); pause = look(self)) {
                Thread.sleep(Math.max(pause.toMillis(), SHORTEST_INTERVAL.toMillis()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Duration look(WeakReference<Reloader> self) {
        Reloader reloader = self.get();
        return reloader == null ? Duration.ZERO : reloader.look();
    }

    /** Returns the time to the next look. A file that is half written can be valid, so an edit must be seen twice. */
    private synchronized Duration look() {
        try {
            String now = fingerprint();
            boolean steady = now.equals(seen);
            seen = now;
            if (steady && !now.equals(handled) && !gate.configuration().reload().isZero()) {
                handled = now;
                reload();
            }
        } catch (GateException logged) {
            LOG.debug("Waiting for the next edit", logged);
        } catch (RuntimeException e) {
            LOG.error("The configuration could not be read again, and the old checks stay", e);
        }
        watching = !gate.configuration().reload().isZero();
        return gate.configuration().reload();
    }

    private String fingerprint() {
        try {
            return read(check -> {}).fingerprint();
        } catch (GateException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
