package dev.txgate.internal.metric;

import dev.txgate.internal.sql.lexer.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A metric as SQL.
 *
 * @param table the measured table, as the catalog spells it
 * @param obstacle why the metric cannot be measured, in which case the SQL only names the table
 */
public record MetricQuery(
        String sql, TableName table, @Nullable Obstacle obstacle) {

    /** What settles a check's result without a query. */
    public record Obstacle(ObstacleKind kind, String reason) {
        /** How the check ends. */
        public enum ObstacleKind {
            /** txgate does not enforce such a rule. */
            UNENFORCED,
            /** The schema breaks the rule, whatever the rows. */
            BROKEN,
            /** So too, but for lack of a column, which a migration may be about to add. */
            ABSENT,
            /** The rule makes no sense on this schema or this database. */
            UNFIT
        }
    }
}
