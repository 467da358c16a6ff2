package dev.txgate.internal.metric;

import dev.txgate.api.Metric;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.RowTransfer;
import dev.txgate.internal.metric.MetricQuery.Obstacle;
import dev.txgate.internal.sql.lexer.Identifier;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the metrics that are rules about change, as queries that list what a row was and what it became. */
public final class ChangeMetrics {
    public static final String OLD_ROWS = "txgate_old_rows";
    public static final String NEW_ROWS = "txgate_new_rows";

    private final MeasuredTable measured;
    private final Dialect dialect;
    private final List<String> key;

    ChangeMetrics(MeasuredTable measured) {
        this.measured = measured;
        dialect = measured.dialect();
        Table table = measured.table();
        key = table == null ? List.of() : table.primaryKey();
    }

    /** Returns whether the metric is one of these. */
    public static boolean includes(@Nullable Metric metric) {
        return metric instanceof Metric.Immutable || metric instanceof Metric.Transitions;
    }

    String immutable(Metric.Immutable metric, @Nullable String filter) {
        Stream.concat(metric.columns().stream(), metric.except().stream()).forEach(this::requireColumn);
        Table table = measured.table();
        Set<String> free = metric.except().stream().map(Identifier::key).collect(Collectors.toSet());
        List<String> fixed = !metric.columns().isEmpty()
                ? metric.columns()
                : table == null
                        ? List.of()
                        : table.columnNames().stream()
                                .filter(column -> !free.contains(column))
                                .toList();
        // The condition may end in a comment, and may call the table by its name.
        String when = " " + dialect.writer().quote(measured.name().name().text())
                + MetricWriter.where(metric.when(), filter == null ? null : filter + "\n");
        if (!isFollowed()) {
            return "SELECT * FROM " + OLD_ROWS + when;
        }
        String deleted = sql("n", key.get(0)) + " IS NULL";
        StringJoiner list = new StringJoiner(", ");
        StringJoiner broken = new StringJoiner(" OR ").add(deleted);
        key.forEach(column -> list.add(sql("o", column)));
        list.add("CASE WHEN " + deleted + " THEN 'deleted' ELSE 'updated' END AS " + label("change", ""));
        for (String column : fixed) {
            broken.add(differs(column));
            if (!key.contains(Identifier.key(column))) {
                list.add(oldAndNew(column));
            }
        }
        return "SELECT " + list + " FROM (SELECT " + list(fixed) + " FROM " + OLD_ROWS + when + ") o LEFT JOIN "
                + NEW_ROWS + " n ON " + sameRow() + " WHERE " + broken;
    }

    String transitions(Metric.Transitions metric, @Nullable String filter) {
        String column = metric.column();
        requireColumn(column);
        if (!isFollowed()) {
            return "SELECT * FROM " + (metric.initial() == null ? OLD_ROWS : NEW_ROWS) + " t"
                    + MetricWriter.where(filter, null);
        }
        Validity was = new Validity(measured.column("o", column), dialect.functions());
        Validity now = new Validity(measured.column("n", column), dialect.functions());
        String old = marked(OLD_ROWS, column, filter);
        String current = marked(NEW_ROWS, column, filter);
        StringBuilder verdict = new StringBuilder("CASE");
        if (metric.initial() != null) {
            verdict.append(" WHEN " + sql("o", key.get(0)) + " IS NULL THEN CASE WHEN " + now.isAmong(metric.initial())
                    + " THEN 0 ELSE 1 END");
        }
        metric.allowed()
                .forEach((from, to) ->
                        verdict.append(" WHEN " + was.isAmong(List.of(from)) + " AND " + now.isAmong(to) + " THEN 0"));
        verdict.append(" WHEN " + differs(column) + " THEN 1 ELSE 0 END");
        return "SELECT " + key.stream().map(part -> sql("n", part) + ", ").collect(Collectors.joining())
                + oldAndNew(column) + " FROM "
                + (metric.initial() == null
                        ? old + " o JOIN " + current + " n"
                        : current + " n LEFT JOIN " + old + " o")
                + " ON " + sameRow() + " WHERE " + verdict + " = 1"
                + (filter == null ? "" : " AND 1 IN (o.txgate_picked, n.txgate_picked)");
    }

    /** A row counts if it meets the filter before or after, so that it cannot slip past by leaving. */
    private String marked(String rows, String column, @Nullable String filter) {
        return filter == null
                ? rows
                : "(SELECT " + list(List.of(column)) + ", CASE WHEN (" + filter
                        + "\n) THEN 1 ELSE 0 END AS txgate_picked FROM " + rows + " t)";
    }

    /** Returns the primary key and these columns. */
    private String list(List<String> columns) {
        return Stream.concat(key.stream(), columns.stream())
                .map(column -> dialect.writer().quote(measured.spelling(column)))
                .distinct()
                .collect(Collectors.joining(", "));
    }

    /** Where rows cannot be followed, a change to them is refused before any query runs. */
    private boolean isFollowed() {
        return !key.isEmpty() && dialect.keys().rowTransfer() != null;
    }

    private void requireColumn(String column) {
        if (measured.lacks(column)) {
            throw new UnmeasurableException(
                    Obstacle.ObstacleKind.UNFIT,
                    "There is no column " + measured.column("o", column).label() + "; correct its name.");
        }
    }

    private String sql(String alias, String column) {
        return measured.column(alias, column).sql();
    }

    private String oldAndNew(String column) {
        return sql("o", column) + " AS " + label("old_", column) + ", " + sql("n", column) + " AS "
                + label("new_", column);
    }

    private String label(String prefix, String column) {
        String label = prefix + Identifier.key(column);
        return dialect.writer().quote(label);
    }

    private String sameRow() {
        return key.stream()
                .map(column -> sql("n", column) + " = " + sql("o", column))
                .collect(Collectors.joining(" AND "));
    }

    /** Not every type has an equality, and a collation's overlooks a change of case. */
    private String differs(String name) {
        RowTransfer transfer = Objects.requireNonNull(dialect.keys().rowTransfer());
        Column column = Objects.requireNonNull(measured.table()).column(Identifier.key(name));
        return transfer.fingerprint(sql("o", name), column) + " <> " + transfer.fingerprint(sql("n", name), column);
    }
}
