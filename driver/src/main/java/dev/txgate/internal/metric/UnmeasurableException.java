package dev.txgate.internal.metric;

import dev.txgate.internal.metric.MetricQuery.Obstacle;

/** Ends the writing of a query that has met an {@link Obstacle}. */
final class UnmeasurableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Obstacle.ObstacleKind kind;

    UnmeasurableException(Obstacle.ObstacleKind kind, String reason) {
        super(reason, null, false, false);
        this.kind = kind;
    }

    Obstacle obstacle() {
        return new Obstacle(kind, String.valueOf(getMessage()));
    }
}
