package dev.txgate.internal.plan;

import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.internal.catalog.CatalogBuilder;
import dev.txgate.internal.catalog.CatalogRequest;
import dev.txgate.internal.catalog.Column;
import dev.txgate.internal.catalog.IdentifierCase;
import dev.txgate.internal.catalog.KeyColumnType;
import dev.txgate.internal.catalog.SearchPath;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.config.Configuration;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.dialect.postgresql.PostgreSqlDialect;
import dev.txgate.internal.impact.StatementCache;
import dev.txgate.internal.impact.StatementImpact;
import java.util.List;
import java.util.Set;

/** A PostgreSQL schema that exists only as a catalog, so that checks can be planned with no database. */
public final class PlanFixture {
    private static final SearchPath PUBLIC = new SearchPath(List.of("public"), IdentifierCase.LOWER);

    private final Dialect dialect = PostgreSqlDialect.create(15);
    public final CatalogBuilder catalog = new CatalogBuilder(dialect.syntax(), CatalogRequest.EVERYTHING);

    /** Adds a table of integer columns, of which the first is the primary key. */
    public PlanFixture table(String name, String... columns) {
        catalog.entry(id(name), Set.of());
        for (String column : columns) {
            catalog.column(id(name), new Column(column, "int8", KeyColumnType.signed(64), false, Column.Fill.NOTHING));
        }
        catalog.index(id(name), name + "_pkey", columns[0], true, true, false);
        return this;
    }

    public static PlanFixture shop() {
        return new PlanFixture()
                .table("customers", "id", "credit")
                .table("orders", "id", "customer_id", "total", "note")
                .table("lines", "id", "order_id", "amount");
    }

    public static TableId id(String table) {
        return new TableId("public", table);
    }

    /** Plans one check. */
    public CheckPlan plan(String query) throws GateException {
        Configuration configuration = Configuration.DEFAULTS.withMore(
                List.of(Check.builder("c", query).build()), List.of());
        return new CheckPlan(new PlanContext(configuration, dialect), catalog.build(), PUBLIC, PUBLIC);
    }

    public StatementImpact impact(String query, String write) throws GateException {
        return new StatementCache(dialect.syntax()).get(write).impact(plan(query));
    }
}
