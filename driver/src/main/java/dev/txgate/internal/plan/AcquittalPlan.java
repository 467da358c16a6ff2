package dev.txgate.internal.plan;

/** The short cuts that can show that a transaction has not broken one check. */
public final class AcquittalPlan {
    AcquittalPlan(CompiledCheck check) {}
}
