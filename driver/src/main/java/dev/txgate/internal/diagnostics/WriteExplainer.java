package dev.txgate.internal.diagnostics;

import dev.txgate.api.Check;
import dev.txgate.api.GateException;
import dev.txgate.api.WriteEffect;
import dev.txgate.internal.dialect.KeyCapture;
import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.OldRowTask;
import dev.txgate.internal.impact.StatementImpact;
import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.message.SafeText;
import dev.txgate.internal.plan.ChangeRule;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.plan.RunScope;
import dev.txgate.internal.plan.RunStrategy;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.TableWrite;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts what a statement means for the checks into words. */
public final class WriteExplainer {
    private WriteExplainer() {}

    public static List<WriteEffect> effects(CheckPlan plan, AnalyzedStatement sql) throws SQLException {
        StatementImpact impact = sql.impact(plan);
        String refusal = impact.refusal();
        if (refusal != null) {
            throw RefusalMessages.statement(refusal);
        }
        for (TableWrite write : sql.classification().pending().writes()) {
            if (plan.catalog().lacks(write.table().key())
                    && !sql.classification().has(Classification.Trait.DEFINES)) {
                throw new GateException(
                        SafeText.oneLine("There is no table " + write.table()
                                + ". Correct the statement, or the schema in the URL."),
                        GateException.BAD_CONFIGURATION);
            }
        }
        List<WriteEffect> effects = new ArrayList<>();
        for (CompiledCheck check : plan.checks()) {
            WriteEffect effect = effect(plan, impact, check);
            if (effect != null) {
                effects.add(effect);
            }
        }
        return effects;
    }

    private static WriteEffect ofRule(StatementImpact impact, CompiledCheck check) {
        ChangeRule rule = Objects.requireNonNull(check.changeRule());
        Set<String> sources = new LinkedHashSet<>();
        for (OldRowTask task : impact.oldRowTasks()) {
            boolean lacksOld =
                    task.removes() && task.images() == null && task.locators().isEmpty();
            boolean lacksNew = task.addsKeys() && task.newKeys() == null && rule.judgesInserts();
            if (rule.isAbout(task.table()) && (lacksOld || lacksNew)) {
                return new WriteEffect(
                        check.parsed().check(),
                        false,
                        "it cannot be judged, so the commit is refused: "
                                + Objects.requireNonNullElse(
                                        rule.obstacle(), lacksOld ? task.whyUnknown() : task.whyKeysUnknown()));
            }
            if (rule.isAbout(task.table()) && task.removes()) {
                sources.add(task.images() != null ? "a locking read before it" : "a second connection at commit");
            }
        }
        return new WriteEffect(
                check.parsed().check(),
                true,
                ChangeRule.IN_WORDS
                        + (sources.isEmpty() ? "" : ", with old rows from " + String.join(" and ", sources)));
    }

    private static @Nullable WriteEffect effect(CheckPlan plan, StatementImpact impact, CompiledCheck check) {
        Check definition = check.parsed().check();
        if (impact.changeRules().contains(check)) {
            return ofRule(impact, check);
        }
        RunScope.Whole whole = impact.wholeRuns().get(check);
        if (whole != null) {
            return new WriteEffect(definition, false, whole.reason());
        }
        KeyCapturePlan capture = impact.capture();
        List<String> sources = capture == null
                ? List.of()
                : capture.tasks().stream()
                        .filter(task -> task.requirement().check().equals(check))
                        .map(task -> task.need().inWords())
                        .distinct()
                        .toList();
        String narrowed = check.strategy() instanceof RunStrategy.ByKey key && !sources.isEmpty()
                ? key.inWords() + ", with keys from " + String.join(" and ", sources)
                : null;
        String unknown = plan.watchersOfAnything().contains(check) ? impact.unknownWriteReason() : null;
        if (unknown == null) {
            return narrowed == null ? null : new WriteEffect(definition, true, narrowed);
        }
        KeyCapture keys = plan.context().dialect().keys();
        if (narrowed != null && keys.countsRows()) {
            return new WriteEffect(
                    definition, true, narrowed + ", unless more of its rows turn out to be written: " + unknown);
        }
        return new WriteEffect(
                definition,
                false,
                unknown
                        + (narrowed == null && keys.tellsWrittenTables()
                                ? ". It runs only if one of its tables turns out to be written"
                                : ""));
    }
}
