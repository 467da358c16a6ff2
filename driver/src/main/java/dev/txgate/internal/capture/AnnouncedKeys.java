package dev.txgate.internal.capture;

import dev.txgate.internal.impact.AnalyzedStatement;
import dev.txgate.internal.impact.KeyCapturePlan;
import dev.txgate.internal.impact.KeyCapturePlan.KeyTask;
import dev.txgate.internal.impact.KeySource;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.plan.CompiledCheck;
import dev.txgate.internal.query.Narrowing.DirectKey;
import dev.txgate.internal.query.Narrowing.TableReference;
import dev.txgate.internal.sql.dml.DmlValue;
import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a statement's text and bound values show before it is sent. They only decide where a writer queues, so
 * unlike the keys of a {@link KeyCollector} they may be too few. Each method returns null if it finds none, or too many.
 *
 * @param bindings the bound values of each execution in a batch
 */
public record AnnouncedKeys(List<@Nullable Object[]> bindings, int limit) {
    /** Returns a check's keys in the rows of a write. */
    public @Nullable Set<List<Object>> ofWrite(KeyCapturePlan capture, CompiledCheck check) {
        Set<List<Object>> keys = new HashSet<>();
        for (KeyTask task : capture.tasks()) {
            if (task.requirement().check() == check && task.requirement().joined() == null) {
                task.need().sources().forEach(source -> addGiven(source, task.need(), keys));
            }
        }
        return ifUseful(keys);
    }

    /** Returns a check's keys in the rows of a query, such as 7 for {@code SELECT … WHERE id = 7 FOR UPDATE}. */
    public @Nullable Set<List<Object>> ofQuery(AnalyzedStatement sql, CompiledCheck check) {
        Map<String, DmlValue> equalities = equalities(sql);
        Set<List<Object>> keys = new HashSet<>();
        for (TableReference reference : check.narrowing().references()) {
            String table = reference.table().id().name().toLowerCase(Locale.ROOT);
            if (reference.link() instanceof DirectKey direct
                    && sql.classification().pending().words().contains(table)) {
                List<DmlValue> tuple = new ArrayList<>();
                for (String column : direct.columns()) {
                    tuple.add(equalities.getOrDefault(column.toLowerCase(Locale.ROOT), DmlValue.Unresolved.EXPRESSION));
                }
                KeyNeed need = new KeyNeed(reference.table(), direct.columns(), false, List.of());
                addGiven(new KeySource.Given(List.of(tuple)), need, keys);
            }
        }
        return ifUseful(keys);
    }

    private @Nullable Set<List<Object>> ifUseful(Set<List<Object>> keys) {
        return keys.isEmpty() || keys.size() > limit ? null : keys;
    }

    private void addGiven(KeySource source, KeyNeed need, Set<List<Object>> into) {
        if (source instanceof KeySource.Given given) {
            Set<List<Object>> keys = new KeyExtractor(need, bindings, limit).keys(given.tuples(), Map.of());
            into.addAll(keys == null ? Set.of() : keys);
        } else if (source instanceof KeySource.Unbatched unbatched) {
            addGiven(unbatched.source(), need, into);
        } else if (source instanceof KeySource.Union union) {
            union.parts().forEach(part -> addGiven(part, need, into));
        }
    }

    /** Finds each {@code column = value}, wherever it stands. */
    private static Map<String, DmlValue> equalities(AnalyzedStatement sql) {
        Map<String, DmlValue> equalities = new HashMap<>();
        List<Token> tokens = new Lexer(sql.text(), sql.syntax()).all();
        int parameters = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            DmlValue value = token.is("?") ? new DmlValue.Parameter(++parameters) : literal(token, sql.text());
            if (value != null
                    && i >= 2
                    && tokens.get(i - 1).is("=")
                    && tokens.get(i - 2).isName()) {
                equalities.putIfAbsent(tokens.get(i - 2).text(), new DmlValue.Compared(value));
            }
        }
        return equalities;
    }

    private static @Nullable DmlValue literal(Token token, String sql) {
        if (token.kind() == TokenKind.NUMBER && token.source(sql).matches("\\d{1,18}")) {
            return new DmlValue.Literal(Long.valueOf(token.source(sql)));
        }
        return token.kind() == TokenKind.STRING && sql.charAt(token.start()) == '\''
                ? new DmlValue.Literal(token.identifier(sql).text())
                : null;
    }
}
