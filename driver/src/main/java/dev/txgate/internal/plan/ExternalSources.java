package dev.txgate.internal.plan;

import dev.txgate.api.Check;
import dev.txgate.api.Metric;
import dev.txgate.api.Reconciliation;
import dev.txgate.api.Reconciliation.Side;
import dev.txgate.internal.config.DatastoresAndJoins;
import dev.txgate.internal.config.DatastoresAndJoins.Join;
import dev.txgate.internal.config.DatastoresAndJoins.JoinSource;
import dev.txgate.internal.dialect.registry.Dialects;
import dev.txgate.internal.metric.MetricQuery;
import dev.txgate.internal.metric.MetricWriter;
import dev.txgate.internal.query.CheckQuery;
import dev.txgate.internal.query.JoinEngineSql;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a check reads when the guarded database does not run its query. Each method throws an {@link
 * IllegalArgumentException} with the cause and the fix if the check is not sound.
 *
 * @param join the join that it queries; null for a reconciliation
 * @param guarded the tables that it reads through the guarded connection
 * @param written its query, where txgate writes that
 */
record ExternalSources(
        @Nullable Join join,
        List<TableName> guarded,
        @Nullable MetricQuery written) {
    /** A reconciliation counts the columns that differ, as if they were the rows of this table. */
    static final MetricQuery DIFFERENCES =
            new MetricQuery("SELECT COUNT(*) FROM differences", TableName.parse("differences"), null);

    /** Returns null for a check that the guarded database runs. */
    static @Nullable ExternalSources of(Check check, DatastoresAndJoins federation, SqlSyntax syntax) {
        for (String name : Objects.requireNonNullElse(check.watch(), List.<String>of())) {
            if (federation.join(name) != null) {
                throw new IllegalArgumentException("`watch` names the join " + name
                        + ", which nothing writes; name tables of the guarded database");
            }
        }
        Reconciliation sides = check.reconciliation();
        Join join = sides != null || federation.joins().isEmpty() ? null : queried(check, federation);
        if (sides == null && join == null) {
            return null;
        }
        if (check.existing() == Check.Existing.TOLERATE) {
            throw new IllegalArgumentException("`existing: tolerate` works within one database; remove it");
        }
        List<TableName> guarded = new ArrayList<>();
        if (join == null) {
            for (Side side : List.of(Objects.requireNonNull(sides).source(), sides.target())) {
                if (side.datastore() == null) {
                    guarded.addAll(parsed(side.query(), syntax).tables());
                } else if (!federation.databases().containsKey(side.datastore())) {
                    throw new IllegalArgumentException("no datastore with a url is called " + side.datastore()
                            + "; define it under `datastores`, or use a join to compare with a file");
                }
            }
            return new ExternalSources(null, guarded, DIFFERENCES);
        }
        if (join.engine().equals("spark")
                && check.watch() != null
                && !check.watch().isEmpty()) {
            throw new IllegalArgumentException("a join on Spark runs on demand only; remove `watch`, or use duckdb");
        }
        String definition = join.form()
                + join.inputs().stream().map(JoinSource::filter).toList().toString();
        if (SqlVariables.occurIn(definition)) {
            throw new IllegalArgumentException(
                    "the definition of the join " + join.name() + " has a variable; use it in the check instead");
        }
        for (JoinSource input : join.inputs()) {
            if (input.isGuarded()) {
                guarded.addAll(parsed(input.query(TableName.parse(input.table()).sql(syntax)), syntax)
                        .tables());
            }
        }
        Metric metric = check.metric();
        MetricQuery written = metric == null ? null : write(metric, check.filter(), join);
        String unused = JoinEngineSql.confined(
                written == null ? check.query() : written.sql(),
                List.of(metric instanceof Metric.Freshness ? JoinEngineSql.ALL_ROWS : join.name()));
        if (check.rowsQuery() != null) {
            unused = JoinEngineSql.confined(check.rowsQuery(), List.of(join.name()));
        }
        return new ExternalSources(join, guarded, written);
    }

    static CheckQuery parsed(String sql, SqlSyntax syntax) {
        return new CheckQuery(sql, Check.Returns.ROWS, true, syntax);
    }

    /** Accepts a reconciliation whose sides are each sound in the syntax of some database. */
    static void validate(Check check, Reconciliation sides) {
        if (check.percent() || check.rowsQuery() != null) {
            throw new IllegalArgumentException("a reconciliation compares one row; remove `unit` and `rowsQuery`");
        }
        for (Side side : List.of(sides.source(), sides.target())) {
            ParsedCheck.validate(Check.builder(check.name(), side.query())
                    .returns(Check.Returns.ROWS)
                    .watch(List.of())
                    .build());
        }
    }

    private static @Nullable Join queried(Check check, DatastoresAndJoins federation) {
        Metric metric = check.metric();
        List<TableName> tables;
        try {
            tables = metric != null
                    ? List.of(TableName.parse(metric.table()))
                    : parsed(check.query(), JoinEngineSql.SYNTAX).tables();
        } catch (IllegalArgumentException inAnotherSyntax) {
            return null;
        }
        return tables.stream()
                .map(table -> table.schema() == null ? federation.join(table.key()) : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static MetricQuery write(Metric metric, @Nullable String filter, Join join) {
        if (metric instanceof Metric.Freshness freshness) {
            String latest = "SELECT MAX(" + JoinEngineSql.quote(freshness.column()) + ") FROM " + JoinEngineSql.ALL_ROWS
                    + MetricWriter.where(filter, null);
            return new MetricQuery(latest, TableName.parse(join.name()), null);
        }
        if (metric instanceof Metric.InvalidValues
                || (metric instanceof Metric.MissingValues missing
                        && !missing.standIns().isEmpty())) {
            throw new IllegalArgumentException("this metric does not work on a join; write the check in SQL");
        }
        return MetricWriter.withoutCatalog(Dialects.sample()).write(metric, filter);
    }

    /** Returns why no commit narrows it. */
    String inWords() {
        return join == null ? "it reconciles two queries" : "it reads the join " + join.name();
    }
}
