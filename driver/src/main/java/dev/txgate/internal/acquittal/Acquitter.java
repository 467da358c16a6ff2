package dev.txgate.internal.acquittal;

import dev.txgate.internal.acquittal.Values.Truth;
import dev.txgate.internal.capture.ChangedRows;
import dev.txgate.internal.catalog.Table;
import dev.txgate.internal.connection.BoundQuery;
import dev.txgate.internal.plan.Acquittal;
import dev.txgate.internal.plan.Acquittal.ProofQuery;
import dev.txgate.internal.plan.Acquittal.ShortCut;
import dev.txgate.internal.plan.AcquittalPlan;
import dev.txgate.internal.plan.AcquittalPlan.Use;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.KeyPredicateBuilder;
import dev.txgate.internal.plan.Probe;
import dev.txgate.internal.query.QueryOutline.Partner;
import dev.txgate.internal.query.QueryOutline.SumRule;
import dev.txgate.internal.query.QueryOutline.TableUse;
import dev.txgate.internal.sql.dml.DmlValue.Image;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a short cut to one check's verdict. Each shows that the transaction has added no violation, so the check holds
 * if it held before. The cheapest is tried first:
 *
 * <ol>
 *   <li>The values of each changed row show that it has no bearing: a total of 30 under {@code total <= 0}, an update that
 *       leaves what the check reads as it was, or a child of a parent that this transaction has inserted.
 *   <li>The {@link SumProof} shows that the sums have moved alike, or away from their limit.
 *   <li>A {@link Probe} counts the violations that the remaining rows are part of.
 * </ol>
 *
 * <p>The first two read nothing as a rule, and then need no lock. A probe reads other rows, and needs the locks that the check's own
 * query would, unless each row passes or fails by itself.
 */
public final class Acquitter {
    private static final int MAX_PROBED = 4 * KeyPredicateBuilder.CHUNK;

    private final CompiledCheck check;
    private final AcquittalPlan plan;
    private final List<ChangeAtUse> all = new ArrayList<>();

    /** The changes that may break the check, for all that their own values tell. */
    private final List<ChangeAtUse> suspects = new ArrayList<>();

    private final Map<Integer, Set<List<Object>>> newPartners = new HashMap<>(2);
    private boolean understood;

    private record ChangeAtUse(ChangedRows rows, Use use, boolean suspect) {}

    public Acquitter(CompiledCheck check, List<ChangedRows> log) {
        this.check = check;
        plan = check.acquittals();
        understood = !plan.uses().isEmpty();
        for (int i = 0; i < log.size() && understood; i++) {
            ChangedRows rows = log.get(i);
            List<Use> uses = rows.uses(check);
            understood = uses == null || !uses.isEmpty();
            for (Use use : uses == null ? List.<Use>of() : uses) {
                if (rows.keepsAll(use.followed())) {
                    continue;
                }
                ChangeAtUse change =
                        new ChangeAtUse(rows, use, mayBreak(rows, use, Image.NEW) || mayBreak(rows, use, Image.OLD));
                all.add(change);
                if (change.suspect) {
                    suspects.add(change);
                }
            }
        }
    }

    private boolean mayBreak(ChangedRows rows, Use place, Image image) {
        TableUse use = place.read();
        return rows.exist(image)
                && ((image == Image.NEW ? use.addingBreaks() : use.removingBreaks()) || !plan.countsEachViolation())
                && (use.filter().isAlwaysTrue()
                        || Values.of(use.table(), rows, image).truth(use.filter()) != Truth.NO);
    }

    /** Returns whether the changes to a table are certain not to break the check, so that their keys are of no use. */
    public boolean clears(Table table) {
        // With no suspect at all there is an acquittal, whose trial still needs the keys.
        return understood
                && !suspects.isEmpty()
                && suspects.stream()
                        .noneMatch(change -> change.use.read().table().equals(table));
    }

    /** Returns null if the check's own query must decide. */
    public @Nullable Acquittal acquittal() {
        if (!understood) {
            return null;
        }
        List<ProofQuery> queries = new ArrayList<>();
        // With the locks, the trial can travel with the other checks and takes no round trip of its own.
        BoundQuery trial = plan.trial();
        if (trial != null) {
            queries.add(keys -> trial);
        }
        ShortCut proof = byValues(queries);
        if (proof != null) {
            return new Acquittal(proof, !queries.isEmpty(), !suspects.isEmpty() && all.size() > 1, queries);
        }
        return addProbes(queries)
                ? new Acquittal(
                        plan.probing(), trial != null || !check.narrowing().isRowByRow(), false, queries)
                : null;
    }

    private @Nullable ShortCut byValues(List<ProofQuery> queries) {
        boolean partnered = true;
        for (int i = 0; i < suspects.size() && partnered; i++) {
            partnered = hasNewPartner(suspects.get(i));
        }
        if (partnered) {
            return ShortCut.KNOWN_VALUES;
        }
        SumRule rule = plan.sums();
        if (rule == null || !plan.countsEachViolation()) {
            return null;
        }
        SumProof proof = new SumProof(rule, plan.uses());
        for (ChangeAtUse change : all) {
            if (!proof.add(change.rows, change.use) && (change.suspect || change.use.index() == rule.parent())) {
                return null;
            }
        }
        ShortCut shortCut = proof.conclude();
        if (shortCut != null) {
            proof.oldRows().forEach(row -> queries.add(keys -> plan.lacksRows(row.sum(), row.key(), row.added())));
        }
        return shortCut;
    }

    /** Nobody else can remove a row that is not committed yet, and if this transaction has, that change is a suspect too. */
    private boolean hasNewPartner(ChangeAtUse orphan) {
        Partner partner = orphan.use.read().partner();
        return partner != null
                && plan.countsEachViolation()
                && newPartners
                        .computeIfAbsent(orphan.use.index(), index -> inserted(partner))
                        .contains(orphan.rows.key(Image.NEW, partner.columns()));
    }

    private Set<List<Object>> inserted(Partner partner) {
        Set<List<Object>> keys = new HashSet<>();
        for (ChangeAtUse change : all) {
            if (change.use.index() == partner.use() && !change.rows.exist(Image.OLD) && change.rows.count() > 0) {
                List<Object> key = change.rows.key(Image.NEW, partner.partnerColumns());
                if (key != null
                        && Values.of(change.use.read().table(), change.rows, Image.NEW)
                                        .truth(partner.filter())
                                == Truth.YES) {
                    keys.add(key);
                }
            }
        }
        return keys;
    }

    /** Returns false if the probes cannot find all suspects. */
    private boolean addProbes(List<ProofQuery> queries) {
        for (ChangeAtUse change : suspects) {
            TableUse use = change.use.read();
            if (change.use.probe() == null
                    || (plan.filterDecides()
                            && Values.of(use.table(), change.rows, Image.NEW).truth(use.filter()) == Truth.YES)) {
                return false;
            }
        }
        Map<Probe, Set<List<Object>>> probes = new LinkedHashMap<>();
        for (ChangeAtUse change : suspects) {
            Probe probe = Objects.requireNonNull(change.use.probe());
            for (Image image : Image.values()) {
                if (mayBreak(change.rows, change.use, image)) {
                    Set<List<Object>> values = change.rows.probed(image, change.use.probed());
                    if (values == null) {
                        return false;
                    }
                    probes.computeIfAbsent(probe, unused -> new LinkedHashSet<>())
                            .addAll(values);
                }
            }
        }
        probes.forEach((probe, values) -> {
            List<List<Object>> rows = List.copyOf(values);
            for (int from = 0; from < rows.size(); from += KeyPredicateBuilder.CHUNK) {
                List<List<Object>> chunk = rows.subList(from, Math.min(rows.size(), from + KeyPredicateBuilder.CHUNK));
                queries.add(keys -> probe.query(chunk, keys));
            }
        });
        return probes.values().stream().mapToInt(Set::size).sum() <= MAX_PROBED;
    }
}
