package dev.txgate.internal.impact;

import dev.txgate.internal.message.RefusalMessages;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Judges the writes of a statement that would be durable before any check could run. */
final class UnguardedWrites {
    private UnguardedWrites() {}

    /** Returns why the statement must not run, with the fix; null if it may. */
    static @Nullable String refusal(CheckPlan plan, Classification classification) {
        String refusal = null;
        IndirectWriteResolver unguarded = new IndirectWriteResolver(plan);
        unguarded.addWrites(classification.unguarded());
        unguarded.addCode(classification.unguarded(), List.of(), classification.has(Trait.CALLS_PROCEDURE));
        boolean several = classification.control() == Classification.Control.EMBEDDED_TRANSACTION_CONTROL
                || !classification.has(Trait.SINGLE);
        String fix = several
                ? RefusalMessages.EMBEDDED_CONTROL_FIX
                : "Make the change with INSERT, UPDATE or DELETE, or run it inside TxGateConnection.bypass";
        for (CompiledCheck check :
                unguarded.unknownWriteReasons.isEmpty() ? List.<CompiledCheck>of() : plan.watchersOfAnything()) {
            if (check.parsed().isEnforced()) {
                refusal = "it may write any table, and commit that before "
                        + check.parsed().check() + " can run. " + fix;
            }
        }
        for (CheckEffect effect : CheckEffect.of(plan, unguarded.changes)) {
            RowChange change = effect.change();
            CompiledCheck check = effect.check();
            boolean building = change.kind() == WriteKind.DDL_CHANGES_COLUMNS
                    || (!change.writesRows()
                            && (!check.dependencies().missing().isEmpty()
                                    || check.parsed().obstacle() != null));
            if (!check.parsed().isEnforced() || effect.isHarmless(plan) || building) {
                continue;
            }
            refusal = change.kind() == WriteKind.SHADOWED_BY_TEMP_TABLE
                    ? "a temporary table called " + effect.table() + " would hide the real one from "
                            + check.parsed().check() + ". Give it another name"
                    : "its change to " + effect.table() + " could break "
                            + check.parsed().check()
                            + (several ? ", and is committed within the same text. " : ", and cannot be rolled back. ")
                            + fix;
        }
        return refusal;
    }
}
