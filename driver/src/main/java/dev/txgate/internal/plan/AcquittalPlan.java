package dev.txgate.internal.plan;

import dev.txgate.api.Check;
import dev.txgate.api.Threshold;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.dialect.SqlWriter;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.internal.query.Formula;
import dev.txgate.internal.query.Narrowing;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.QueryOutline;
import dev.txgate.internal.query.QueryOutline.Cycle;
import dev.txgate.internal.query.QueryOutline.Partner;
import dev.txgate.internal.query.QueryOutline.RowCut;
import dev.txgate.internal.query.QueryOutline.SumRule;
import dev.txgate.internal.query.QueryOutline.TableUse;
import dev.txgate.internal.query.QueryTemplate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The short cuts that can show that a transaction has not broken one check. They are worked out when a write first needs
 * them. Thread-safe.
 */
public final class AcquittalPlan {
    private static final Set<String> DEDUPLICATING =
            Set.of("distinct", "distinctrow", "unique", "union", "intersect", "except", "minus");

    private final CompiledCheck check;
    private volatile @Nullable List<Use> uses;
    private volatile @Nullable QueryOutline outline;
    private volatile boolean hasRun;

    /**
     * One place where the check reads a table, with what the short cuts need to know of a row that changes there.
     *
     * @param index its place among the outline's uses
     * @param followed the columns whose change can change the check's result, or the rows that its probe finds
     * @param summed the columns by which the row enters the check's {@link #sums}
     * @param partnered the columns by which another table's row finds it as its partner
     * @param probe null if no query for the changed rows is cheaper than the check's own
     * @param probed the columns by which the probe finds the row
     */
    public record Use(
            int index,
            TableUse read,
            Set<String> followed,
            Set<String> summed,
            Set<String> partnered,
            @Nullable Probe probe,
            List<String> probed) {}

    AcquittalPlan(CompiledCheck check) {
        this.check = check;
    }

    /** Returns each place where the check reads a table; none if it has no short cuts. */
    public List<Use> uses() {
        List<Use> known = uses;
        if (known == null) {
            QueryOutline read =
                    allowsShortCuts() ? QueryOutline.of(check.query(), check::table, check.narrowing()) : null;
            outline = read;
            known = read == null ? List.of() : plan(read);
            uses = known;
        }
        return known;
    }

    public List<Use> uses(TableId table) {
        return uses().stream()
                .filter(use -> use.read.table().id().equals(table))
                .toList();
    }

    /** Returns the rule about sums that the check is, if it is one. */
    public @Nullable SumRule sums() {
        return uses().isEmpty() ? null : Objects.requireNonNull(outline).sums();
    }

    /** Returns whether each row that passes the filter is a violation, which no probe need then look for. */
    public boolean filterDecides() {
        return Objects.requireNonNull(outline).filterDecides();
    }

    /** Returns what it shows if the probes count nothing. */
    public ShortCut probing() {
        return Objects.requireNonNull(outline).cycle() != null
                ? ShortCut.PATH
                : check.parsed().allowsNoViolation() ? ShortCut.CHANGED_ROWS : ShortCut.BUDGET;
    }

    /** Returns whether a change of this column can change the check's result. */
    public boolean reads(String column) {
        return Objects.requireNonNull(outline).cycle() != null
                ? check.query().writeSet().words().contains(column)
                : check.readsAny(Set.of(column));
    }

    /** Returns whether fewer violations can only make a lower count. With {@code DISTINCT}, two that were alike may come to differ. */
    public boolean countsEachViolation() {
        Set<String> words = check.query().writeSet().words();
        return check.parsed().allowsNoViolation()
                || check.narrowing().isRowByRow()
                || (Collections.disjoint(words, DEDUPLICATING) && !check.query().groupsByExpression());
    }

    /**
     * Returns the check's query over no rows, or null once the database has run it. A check that cannot run must never
     * count as passed, and only the database knows whether it can.
     */
    public @Nullable BoundQuery trial() {
        return hasRun
                ? null
                : BoundQuery.of(
                        template(Objects.requireNonNull(outline).ofNothing()).fill(slice -> "1 = 0"));
    }

    /** Returns the query that counts nothing if a key has more than so many rows in a sum with {@link Formula.Sum#countedColumns}. */
    public BoundQuery lacksRows(Formula.Sum sum, List<Object> key, long rows) {
        Table table = uses().get(sum.use()).read.table();
        SqlWriter writer = check.dialect().writer();
        KeyPredicateBuilder filter = new KeyPredicateBuilder(check.dialect());
        StringBuilder sql = new StringBuilder("SELECT 1 AS txgate_one FROM " + writer.quote(table.id()) + " t WHERE ")
                .append(
                        key.isEmpty()
                                ? "1 = 1"
                                : filter.slice(
                                        new QueryTemplate.FilteredTable("t", table, new DirectKey(sum.key())),
                                        List.of(key)));
        Objects.requireNonNull(sum.countedColumns())
                .forEach(column ->
                        sql.append(" AND t." + writer.quote(table.column(column).name()) + " IS NOT NULL"));
        return new BoundQuery.QueryBuilder()
                .add("SELECT CASE WHEN COUNT(*) > " + rows + " THEN 0 ELSE 1 END FROM (")
                .add(writer.limit(
                        new BoundQuery(sql.toString(), filter.parameters()),
                        (int) Math.min(rows + 1, Integer.MAX_VALUE),
                        ""))
                .add(") txgate_rows")
                .build();
    }

    /** Notes that the database has run the check's query. */
    public void noteRun() {
        if (!hasRun) {
            hasRun = true;
        }
    }

    private boolean allowsShortCuts() {
        ParsedCheck parsed = check.parsed();
        CheckDependencies dependencies = check.dependencies();
        // A short cut shows that no violation is new, and not that none is worse. Nor may an improvement go without its
        // lock: another commit that is comparing the old size with the new would take it for its own.
        return parsed.check().scope() == Check.Scope.CHANGED
                && parsed.check().mustNotGrow() == null
                && parsed.check().warnUnless() == null
                && check.changeRule() == null
                && parsed.countsViolations()
                && (parsed.allowsNoViolation() || isUpperLimit(parsed.check()))
                && parsed.externalSources() == null
                && dependencies.unknownReadReason() == null
                && dependencies.watched().containsAll(dependencies.reads())
                && dependencies.unresolved().isEmpty()
                && dependencies.secured().isEmpty()
                && dependencies.foreign().isEmpty()
                && Collections.disjoint(dependencies.functions(), Set.of("sum", "count", "min", "max", "ifnull"));
    }

    /** A share is none, since it rises when good rows go. */
    private static boolean isUpperLimit(Check check) {
        Threshold.Operator operator = check.threshold().operator();
        return !check.percent()
                && (operator == Threshold.Operator.MUST_BE_LESS_THAN
                        || operator == Threshold.Operator.MUST_BE_LESS_OR_EQUAL_TO
                        || operator == Threshold.Operator.MUST_BE_BETWEEN);
    }

    private List<Use> plan(QueryOutline read) {
        Cycle cycle = read.cycle();
        if (cycle != null) {
            return List.of(new Use(
                    0,
                    read.uses().get(0),
                    followed(cycle.table, List.of()),
                    Set.of(),
                    Set.of(),
                    Probe.walking(check.dialect(), cycle),
                    List.of(cycle.from)));
        }
        Narrowing narrowing = check.narrowing();
        // A check that allows some violations runs whole, and its key is then free to serve a probe.
        Probe byKey = check.strategy() instanceof RunStrategy.AlwaysWhole && narrowing.whyWhole() == null
                ? Probe.filtering(check.dialect(), template(narrowing), null)
                : null;
        List<Use> planned = new ArrayList<>();
        for (int i = 0; i < read.uses().size(); i++) {
            TableUse use = read.uses().get(i);
            List<String> key =
                    narrowing.references().get(i).link() instanceof DirectKey direct ? direct.columns() : List.of();
            RowCut cut = check.strategy() instanceof RunStrategy.ByKey
                            && key.containsAll(use.table().primaryKey())
                    ? null
                    : use.cut();
            Partner partner = use.partner();
            Table partners =
                    partner == null ? null : read.uses().get(partner.use()).table();
            Probe probe = key.isEmpty() ? null : byKey;
            List<String> probed = key;
            if (cut != null
                    && partner != null
                    && partners != null
                    && partner.filter().isAlwaysTrue()
                    && partners.isStrictlyUniqueBy(partner.partnerColumns())) {
                probe = Probe.seeking(check.dialect(), partners, partner.partnerColumns());
                probed = partner.columns();
            } else if (cut != null) {
                probe = Probe.filtering(check.dialect(), template(cut.narrowing()), cut.rows());
                probed = use.table().primaryKey();
            }
            planned.add(new Use(
                    i,
                    use,
                    followed(use.table(), probe == null ? List.of() : probed),
                    summed(read.sums(), i),
                    partnered(read, i),
                    probe,
                    probed));
        }
        return List.copyOf(planned);
    }

    /** Returns the indexes that would let a changed row meet only those of its key's rows that lie in its range. */
    public Map<Table, Set<List<String>>> missingRangeIndexes() {
        Map<Table, Set<List<String>>> missing = new LinkedHashMap<>();
        for (Use use : check.strategy() instanceof RunStrategy.ByKey ? uses() : List.<Use>of()) {
            Table table = use.read.table();
            RowCut cut = use.read.cut();
            if (cut != null
                    && !cut.ranges().isEmpty()
                    && check.narrowing().references().get(use.index).link() instanceof DirectKey key
                    && !table.isStrictlyUniqueBy(key.columns())
                    && table.indexes().stream()
                            .noneMatch(index -> index.columns().stream()
                                            .dropWhile(key.columns()::contains)
                                            .limit(1)
                                            .anyMatch(cut.ranges()::contains)
                                    && key.columns().contains(index.columns().get(0)))) {
                missing.computeIfAbsent(table, unused -> new LinkedHashSet<>())
                        .add(Stream.concat(
                                        key.columns().stream(),
                                        cut.ranges().stream().limit(1))
                                .distinct()
                                .toList());
            }
        }
        return missing;
    }

    /** A probe must also follow a row to its new primary key. */
    private Set<String> followed(Table table, List<String> probed) {
        return table.columnNames().stream()
                .filter(column -> reads(column) || probed.contains(column))
                .collect(Collectors.toSet());
    }

    private QueryTemplate template(Narrowing narrowing) {
        return check.query().scalar(check::schema, narrowing);
    }

    private static Set<String> summed(@Nullable SumRule rule, int use) {
        Set<String> columns = new TreeSet<>();
        if (rule != null && rule.parent() == use) {
            columns.addAll(rule.parentKey());
            rule.violation()
                    .walk()
                    .filter(Formula.ColumnValue.class::isInstance)
                    .forEach(value -> columns.addAll(value.ownColumns()));
        }
        for (Formula.Sum sum : rule == null ? List.<Formula.Sum>of() : rule.sums()) {
            if (sum.use() == use) {
                columns.addAll(sum.key());
                columns.addAll(sum.term().columns());
            }
        }
        return columns;
    }

    private static Set<String> partnered(QueryOutline read, int use) {
        Set<String> columns = new TreeSet<>();
        read.uses().stream()
                .map(TableUse::partner)
                .filter(Objects::nonNull)
                .filter(partner -> partner.use() == use)
                .forEach(partner -> columns.addAll(partner.partnerColumns()));
        return columns;
    }
}
