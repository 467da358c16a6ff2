package dev.txgate.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Keeps what txgate logs while it is open. */
public final class Logs implements AutoCloseable {
    private final Logger logger;
    private final Level level;
    private final ListAppender<ILoggingEvent> appender = new ListAppender<>();

    public Logs() {
        this((Logger) LoggerFactory.getLogger("dev.txgate"));
    }

    /** Keeps all that another library logs. */
    public Logs(String name) {
        this((Logger) LoggerFactory.getLogger(name));
        logger.setLevel(Level.DEBUG);
    }

    private Logs(Logger logger) {
        this.logger = logger;
        level = logger.getLevel();
        appender.start();
        logger.addAppender(appender);
    }

    public List<String> lines() {
        return List.copyOf(appender.list).stream()
                .map(ILoggingEvent::getFormattedMessage)
                .toList();
    }

    @Override
    public void close() {
        logger.detachAppender(appender);
        logger.setLevel(level);
    }
}
