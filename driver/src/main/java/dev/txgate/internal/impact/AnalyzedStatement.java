package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.plan.CheckPlan;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.statement.Classification;
import dev.txgate.internal.sql.statement.Classification.Trait;
import dev.txgate.internal.sql.statement.StatementClassifier;
import dev.txgate.internal.sql.statement.TableWrite;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A text that the application runs, with what has been worked out about it. Shared between connections. */
public final class AnalyzedStatement {
    private static final Set<String> DIAGNOSTICS =
            Set.of("row_count", "found_rows", "warnings", "errors", "warning_count", "error_count", "diagnostics");

    private final String text;
    private final StatementCache cache;
    private final SqlSyntax syntax;
    private final Classification classification;
    private final boolean plain;

    /** Whether the catalog has a say in what it writes. */
    private final boolean needsCatalog;

    private final boolean inserts;
    private final boolean callsRoutine;

    /** Whether it only asks what the previous statement did, as MySQL's {@code SELECT ROW_COUNT()} does. */
    private final boolean readsDiagnostics;

    /** Whether it asks that among other things, so that no query of txgate's may come just before it. */
    private final boolean usesDiagnostics;

    private final boolean literal;
    private volatile @Nullable StatementImpact impact;
    private volatile @Nullable AnalyzedStatement throughResult;

    /** With {@code literal}, the text is what the driver gets, so that its parameters are the ones that are bound. */
    public AnalyzedStatement(String text, StatementCache cache, boolean literal) {
        this(text, cache, literal, StatementClassifier.classify(text, cache.syntax()));
    }

    private AnalyzedStatement(String text, StatementCache cache, boolean literal, Classification classification) {
        this.text = text;
        this.cache = cache;
        this.syntax = cache.syntax();
        this.literal = literal;
        this.classification = classification;
        plain = classification.isPlain();
        inserts = classification.pending().writes().stream()
                .anyMatch(write -> write.kind() == TableWrite.WriteKind.INSERT);
        callsRoutine = !classification.pending().calls().stream().allMatch(Keywords::isBuiltIn);
        boolean writes = classification.pending().hasWrites()
                || classification.unguarded().hasWrites();
        boolean calls = !classification.pending().calls().isEmpty()
                || !classification.unguarded().calls().isEmpty();
        // A query before SET TRANSACTION or after an error would fail, and such statements read no view.
        boolean reads = classification.control() == Classification.Control.NONE
                && !classification.has(Trait.NAMES_ISOLATION)
                && classification.size() > 0;
        needsCatalog = writes || calls || reads || !classification.has(Trait.SINGLE);
        Set<String> words = classification.pending().words();
        usesDiagnostics =
                !Collections.disjoint(classification.pending().calls(), Set.of("row_count", "found_rows", "changes"));
        readsDiagnostics = plain
                && !writes
                && !words.contains("from")
                && !words.contains("table")
                && !Collections.disjoint(words, DIAGNOSTICS)
                && classification.pending().calls().stream().allMatch(Keywords::isBuiltIn);
    }

    public Classification classification() {
        return classification;
    }

    public StatementCache cache() {
        return cache;
    }

    public String text() {
        return text;
    }

    public SqlSyntax syntax() {
        return syntax;
    }

    public boolean inserts() {
        return inserts;
    }

    public boolean needsCatalog() {
        return needsCatalog;
    }

    public boolean readsDiagnostics() {
        return readsDiagnostics;
    }

    public boolean usesDiagnostics() {
        return usesDiagnostics;
    }

    /** Returns whether it leaves the transaction and the session alone, so that it can share a batch with others. */
    public boolean isPlain() {
        return plain;
    }

    /** Returns whether it leaves the transaction open, and can be rolled back with it. */
    public boolean isTransactional() {
        return classification.control() == Classification.Control.NONE
                && classification.commit() == Classification.Commit.NO
                && !classification.has(Trait.CHANGES_MODE);
    }

    /** Returns what stands for a change through this query's result. */
    public AnalyzedStatement throughResult() {
        AnalyzedStatement known = throughResult;
        if (known == null) {
            known = new AnalyzedStatement("", cache, false, classification.writingWhatItNames());
            throughResult = known;
        }
        return known;
    }

    /** Returns whether the values that are bound to it can tell which rows it writes. */
    public boolean identifiesRows() {
        return literal
                && plain
                && classification.has(Trait.SINGLE)
                && !classification.pending().mayWriteAnyTable()
                && (!classification.pending().writes().isEmpty() || callsRoutine);
    }

    /** Returns the impact if it is already known for this plan. */
    public @Nullable StatementImpact knownImpact(CheckPlan plan) {
        StatementImpact known = impact;
        return known != null && known.planToken == plan.token() ? known : null;
    }

    public StatementImpact impact(CheckPlan plan) {
        StatementImpact known = knownImpact(plan);
        if (known == null) {
            known = new StatementImpact(plan, this);
            impact = known;
        }
        return known;
    }

    /** Returns roughly how many bytes it keeps alive. */
    int weight() {
        return 800
                + classification.size() * 100
                + text.length() * (classification.pending().hasWrites() ? 16 : 2);
    }

    /** Returns the schemas that it may name, and that the catalog does not cover. */
    public Set<String> unreadSchemas(Catalog catalog) {
        Set<String> unread = new HashSet<>(
                catalog.schemas().unreadAmong(classification.pending().words()));
        unread.addAll(catalog.schemas().unreadAmong(classification.unguarded().words()));
        return unread;
    }
}
