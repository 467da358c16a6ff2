package dev.txgate.internal.diagnostics;

import dev.txgate.api.Check;
import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.dialect.Dialect;
import dev.txgate.internal.impact.StatementCache;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.plan.UnusedTrust;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what will make checks run whole or long, by planning a plain write of each table and a call of each routine.
 */
public final class Advisor {
    private final CheckPlan plan;
    private final Catalog catalog;
    private final Dialect dialect;
    private final StatementCache statements;
    private final Set<String> advice = new LinkedHashSet<>();

    public Advisor(CheckPlan plan) {
        this.plan = plan;
        catalog = plan.catalog();
        dialect = plan.context().dialect();
        statements = new StatementCache(dialect.syntax());
    }

    public List<String> advice() {
        plan.checks().forEach(this::addOwn);
        catalog.triggers().keySet().stream()
                .sorted(Comparator.comparing(TableId::name))
                .forEach(this::addTriggers);
        catalog.bodies().keySet().stream()
                .filter(plan.code()::mayWrite)
                .sorted()
                .forEach(this::addRoutine);
        advice.addAll(UnusedTrust.in(plan.context().configuration(), catalog));
        return advice.stream().map(SafeText::oneLine).toList();
    }

    private void addOwn(CompiledCheck check) {
        Check definition = check.parsed().check();
        check.wantedIndexes()
                .forEach((table, lists) -> lists.forEach(columns -> advice.add("Check " + definition
                        + (table.isIndexedBy(columns) ? " reads more rows than it needs of " : " reads all of ")
                        + table.id()
                        + " at each commit. " + remedy(table, columns))));
        String reads = check.dependencies().unknownReadReason();
        if (reads != null && check.parsed().externalSources() == null) {
            advice.add("Check " + definition + " always runs whole, because " + reads
                    + ". Write out in its query what that does");
        }
    }

    private String remedy(Table table, List<String> columns) {
        return Explainer.canIndex(dialect, table, columns)
                ? "Run: " + Explainer.createIndex(dialect, table, columns)
                : "This database cannot index " + String.join(", ", columns)
                        + "; keep the expression in a generated column with an index, and use that in the check";
    }

    private void addTriggers(TableId id) {
        // Every table's triggers may be hidden, and one grant shows them all.
        boolean hidden =
                catalog.triggers().getOrDefault(id, List.of()).stream().allMatch(trigger -> trigger.name() == null);
        if (hidden && plan.watchers(id).isEmpty()) {
            return;
        }
        Table table = catalog.tables().get(id);
        String name = dialect.writer().quote(id);
        List<String> all = table == null ? List.of("x") : table.columnNames();
        List<String> key = table == null || table.primaryKey().isEmpty() ? all.subList(0, 1) : table.primaryKey();
        UnaryOperator<String> quoted = column -> dialect.writer()
                .quote(table == null ? column : table.column(column).name());
        Function<List<String>, Stream<String>> bound =
                columns -> columns.stream().map(column -> quoted.apply(column) + " = ?");
        String where = bound.apply(key).collect(Collectors.joining(" AND ", " WHERE ", ""));
        List<String> others = all.size() == key.size()
                ? all
                : all.stream().filter(column -> !key.contains(column)).toList();
        String cause = "A write to " + id;
        add(
                cause,
                "INSERT INTO " + name + all.stream().map(quoted).collect(Collectors.joining(", ", " (", ") VALUES ("))
                        + "?, ".repeat(all.size() - 1) + "?)",
                true);
        add(cause, "UPDATE " + name + bound.apply(others).collect(Collectors.joining(", ", " SET ", "")) + where, true);
        add(cause, "DELETE FROM " + name + where, true);
    }

    /** Where rows are counted, a routine that cannot be read costs little, and an extension can have thousands. */
    private void addRoutine(String name) {
        int parameters = plan.code().sources(name).stream()
                .mapToInt(source -> source.parameters().size())
                .max()
                .orElse(0);
        String call = "SELECT " + dialect.writer().quote(name) + "("
                + String.join(", ", Collections.nCopies(parameters, "?")) + ")";
        add("A call of " + name, call, !dialect.keys().countsRows());
    }

    private void add(String cause, String probe, boolean withUnknownWrites) {
        StatementImpact impact = statements.get(probe).impact(plan);
        String consequence = dialect.keys().countsRows()
                ? " costs two more round trips, and makes the checks on any table that is written unseen run whole"
                : dialect.keys().tellsWrittenTables()
                        ? " makes the checks on all written tables run whole"
                        : " makes all checks run whole";
        for (String why : withUnknownWrites ? impact.unknownWriteReasons() : List.<String>of()) {
            advice.add(cause + consequence + ", because " + why);
        }
        impact.wholeRuns().forEach((check, whole) -> {
            if (check.strategy() instanceof RunStrategy.ByKey
                    && impact.unknownWriteReason() == null
                    && impact.isWrittenByCode(check)) {
                advice.add(cause + " makes check " + check.parsed().check() + " run whole, because " + whole.reason()
                        + ". Have that name its rows by a column of NEW or OLD, or by an argument");
            }
        });
    }
}
