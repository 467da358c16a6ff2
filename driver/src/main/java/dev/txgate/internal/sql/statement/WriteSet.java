package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Token;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * What some statements may write, as far as their text tells. The catalog tells the rest.
 *
 * @param mayWriteAnyTable whether they may write any table
 * @param calls the names that may be functions or procedures
 * @param words every name in them, since reading a view can call a function too
 */
public record WriteSet(Set<TableWrite> writes, boolean mayWriteAnyTable, Set<String> calls, Set<String> words) {
    public static final WriteSet NONE = new WriteSet(Set.of(), false, Set.of(), Set.of());

    /** Stands among the calls or the words when there were too many to keep. */
    public static final String ANY_NAME = "*";

    private static final int MAX_NAMES = 2000;

    public boolean hasWrites() {
        return mayWriteAnyTable || !writes.isEmpty();
    }

    int size() {
        return writes.size() + calls.size() + words.size();
    }

    /** Collects a write set in bounded memory. */
    static final class WriteSetBuilder {
        private final Set<TableWrite> writes = new LinkedHashSet<>();
        private final Set<String> calls = new HashSet<>();
        private final Set<String> words = new HashSet<>();
        private boolean mayWriteAnyTable;

        /** On PostgreSQL, {@code (x).f} can be a call of {@code f}. */
        private boolean isField;

        void write(TableWrite write) {
            if (writes.size() < MAX_NAMES) {
                writes.add(write);
            } else {
                mayWriteAnyTable = true;
            }
        }

        void mayWriteAnyTable() {
            mayWriteAnyTable = true;
        }

        void call(String name) {
            calls.add(calls.size() < MAX_NAMES ? name : ANY_NAME);
        }

        void observe(Token token, Token following) {
            if (token.isName()) {
                words.add(words.size() < MAX_NAMES ? token.text() : ANY_NAME);
                if (isField || (following.is("(") && !Keywords.SYNTAX_BEFORE_BRACKET.contains(token.text()))) {
                    call(token.text());
                }
            }
            isField = token.is(".") ? isField : token.is(")") && following.is(".");
        }

        void add(WriteSet other) {
            other.writes.forEach(this::write);
            other.calls.forEach(this::call);
            other.words.forEach(word -> words.add(words.size() < MAX_NAMES ? word : ANY_NAME));
            mayWriteAnyTable |= other.mayWriteAnyTable;
        }

        WriteSet build() {
            return new WriteSet(Set.copyOf(writes), mayWriteAnyTable, Set.copyOf(calls), Set.copyOf(words));
        }
    }
}
