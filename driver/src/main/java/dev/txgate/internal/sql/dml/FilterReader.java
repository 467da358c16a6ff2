package dev.txgate.internal.sql.dml;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.dml.DmlStatement.FilterEnd;
import dev.txgate.internal.sql.dml.RowWrite.Stability;
import dev.txgate.internal.sql.dml.RowWrite.Target;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the tables and the conditions by which a write picks its rows. */
record FilterReader(ValueReader values) {
    private static final Set<String> NESTING = words("select table values");
    private static final Set<String> SIDE_EFFECTS = words("next nextval currval current into @");
    private static final Set<String> VARYING = words("""
        current_date current_time current_timestamp localtime localtimestamp sysdate rownum utc_date utc_time
        utc_timestamp limit fetch offset top skip over tablesample
        """);
    private static final Set<String> STEADY_CALLS =
            words("count sum min max coalesce ifnull nullif abs lower upper mod");

    /** Unless it is quoted, such a word may not mean the column of that name. */
    private static final Set<String> BARE_FUNCTIONS =
            words("user current_user session_user system_user current_role current_schema current_date");

    /** Reads a table with its alias; null if anything else stands there. */
    static @Nullable Target target(TokenList table) {
        int name = table.nameLength();
        TokenList alias = table.from(table.get(name).is("as") ? name + 1 : name);
        if (name == 0 || table.get(0).is("only") || alias.size() > 1 || (alias.size() == 1 && !alias.isName())) {
            return null;
        }
        return new Target(
                table.tableName(),
                table.last().source(table.sql()),
                table.last().text());
    }

    /**
     * Returns, for some of the target's columns, the values among which those of a row that meets the condition are.
     */
    Map<String, DmlValue> pinned(TokenList condition, Target target) {
        Map<String, DmlValue> pinned = new HashMap<>();
        for (TokenList conjunct : conjuncts(condition)) {
            int name = conjunct.nameLength();
            int equals = conjunct.find("=");
            TokenList right = conjunct.from(name + 1);
            if (conjunct.isBracketed()) {
                if (!conjunct.any(token -> token.isAny(NESTING))) {
                    pinned(conjunct.inside(), target).forEach(pinned::putIfAbsent);
                }
            } else if (name > 0 && conjunct.get(name).is("in") && right.isBracketed()) {
                if (!right.any(token -> token.isAny(NESTING))) {
                    pin(conjunct.slice(0, name), new DmlValue.AnyOf(values.values(right.inside())), target, pinned);
                }
            } else if (equals < conjunct.size()) {
                pin(conjunct.slice(0, equals), values.value(conjunct.from(equals + 1)), target, pinned);
                pin(conjunct.from(equals + 1), values.value(conjunct.slice(0, equals)), target, pinned);
            }
        }
        return pinned;
    }

    private void pin(TokenList column, DmlValue value, Target target, Map<String, DmlValue> pinned) {
        boolean own = column.isName()
                && values.names().apply(column) == null
                && !column.last().isAny(BARE_FUNCTIONS)
                && (column.size() == 1 || target.isQualifierOf(column));
        if (own && value.parts().stream().noneMatch(DmlValue.Unresolved.class::isInstance)) {
            pinned.putIfAbsent(column.last().text(), new DmlValue.Compared(value));
        }
    }

    /** Returns whether a condition says no more than that these columns have some values. */
    boolean saysOnly(TokenList condition, Set<String> columns) {
        return conjuncts(condition).size() == columns.size()
                && conjuncts(condition).stream().noneMatch(TokenList::isBracketed);
    }

    /** Returns the conditions that must all hold; none if the top level is not a plain conjunction. */
    private List<TokenList> conjuncts(TokenList condition) {
        Set<String> breakers = new HashSet<>(words("or xor case"));
        if (values.syntax().has(Grammar.PIPES_MEAN_OR)) {
            breakers.add("|");
        }
        if (condition.find(i -> condition.get(i).isAny(breakers)) < condition.size()) {
            return List.of();
        }
        List<TokenList> conjuncts = new ArrayList<>();
        int openRanges = 0;
        for (TokenList part : condition.split("and")) {
            if (openRanges > 0) {
                openRanges--;
            } else {
                conjuncts.add(part);
            }
            openRanges += Math.max(0, part.split("between").size() - 1);
        }
        return conjuncts;
    }

    /**
     * Returns where a condition can be added to one that reads no other table, or after {@code last} if there is none.
     */
    @Nullable
    FilterEnd filterEnd(TokenList condition, Token last) {
        if (condition.isEmpty()) {
            return new FilterEnd(last.end(), " WHERE ");
        }
        return conjuncts(condition).isEmpty() || condition.any(token -> token.isAny(NESTING) || token.is("current"))
                ? null
                : new FilterEnd(condition.last().end(), " AND ");
    }

    /** Returns how far two runs of this SQL agree; null if running it twice could have an effect. */
    static @Nullable Stability stability(TokenList tokens) {
        Stability stability = Stability.GROWING;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            // After a bracket, it is an alias with its columns.
            boolean call = token.isName()
                    && tokens.get(i + 1).is("(")
                    && !tokens.get(i - 1).is(")")
                    && !tokens.get(i - 1).is("as")
                    && !token.isAny(Keywords.SYNTAX_BEFORE_BRACKET);
            boolean pure = token.isAny(Keywords.SCALARS) || token.isAny(Keywords.AGGREGATES);
            if (token.isAny(SIDE_EFFECTS) || (call && (!pure || token.text().startsWith("rand")))) {
                return null;
            }
            if (token.isAny(VARYING) || (call && !token.isAny(STEADY_CALLS))) {
                stability = Stability.VARYING;
            } else if (token.isAny(NESTING)
                    || (call && token.isAny(Keywords.AGGREGATES))
                    || (token.is("in") && !tokens.get(i + 1).is("("))) {
                stability = worse(stability, Stability.REPEATABLE);
            }
        }
        return stability;
    }

    static Stability worse(Stability one, Stability other) {
        return one.compareTo(other) >= 0 ? one : other;
    }
}
