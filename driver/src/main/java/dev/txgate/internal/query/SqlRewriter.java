package dev.txgate.internal.query;

import dev.txgate.internal.query.ParsedSelect.FilterSpot;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import net.sf.jsqlparser.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * Builds a query from runs of the author's own text. Printing a syntax tree would change the meaning of some SQL, so
 * the tree only tells where to cut and where to add.
 */
final class SqlRewriter {
    private final TokenList tokens;
    private final boolean doublesQuestionMarks;
    private final Map<Integer, String> prefixes = new HashMap<>();
    private final Map<Integer, String> suffixes = new HashMap<>();
    private final Map<Integer, List<Runnable>> conditions = new HashMap<>();
    private final Map<Integer, FilterSpot> spots = new HashMap<>();
    private final List<String> texts = new ArrayList<>();
    private final List<QueryTemplate.Hole> slices = new ArrayList<>();
    private final Map<Integer, Runnable> replacements = new HashMap<>();
    private final StringBuilder text = new StringBuilder();

    SqlRewriter(TokenList tokens, SqlSyntax syntax) {
        this.tokens = tokens;
        doublesQuestionMarks = syntax.has(Grammar.QUESTION_MARK_OPERATOR);
    }

    /** Puts text before a token, wherever that is copied. */
    void prefix(int token, String prefix) {
        prefixes.merge(token, prefix, String::concat);
    }

    /** Puts text after a token, wherever that is copied. */
    void suffix(int token, String suffix) {
        suffixes.merge(token, suffix, String::concat);
    }

    /** Adds a condition to a block. The writer is called when the copy reaches the end of the block's filter. */
    void restrict(FilterSpot spot, Runnable writer) {
        if (spots.put(spot.end(), spot) == null && spot.where() >= 0) {
            prefix(spot.where() + 1, "(");
        }
        conditions.computeIfAbsent(spot.end(), end -> new ArrayList<>()).add(writer);
    }

    /** Leaves a hole in the place of a table's name, which stays as its alias unless it has one. */
    void replace(int token, TableName name, boolean hasAlias) {
        replacements.put(token, () -> {
            hole(new QueryTemplate.ReplacedTable(name));
            text.append(hasAlias ? "" : " " + tokens.get(token).source(tokens.sql()));
        });
    }

    void hole(QueryTemplate.Hole slice) {
        texts.add(text.toString());
        slices.add(slice);
        text.setLength(0);
    }

    SqlRewriter add(String more) {
        text.append(more);
        return this;
    }

    /** Copies the tokens from the first index up to the second, with what stands between them. */
    SqlRewriter copy(int from, int to) {
        for (int i = from; i < to; i++) {
            Token token = tokens.get(i);
            if (i > from) {
                text.append(tokens.sql(), tokens.get(i - 1).end(), token.start());
            }
            text.append(prefixes.getOrDefault(i, ""));
            Runnable replacement = replacements.get(i);
            if (replacement != null) {
                replacement.run();
            } else {
                text.append(doublesQuestionMarks && token.is("?") ? "??" : token.source(tokens.sql()));
            }
            text.append(suffixes.getOrDefault(i, ""));
            FilterSpot spot = spots.get(i);
            if (spot != null) {
                String glue = spot.where() < 0 ? " WHERE " : ") AND ";
                for (Runnable writer : conditions.getOrDefault(i, List.of())) {
                    text.append(glue);
                    writer.run();
                    glue = " AND ";
                }
            }
        }
        return this;
    }

    QueryTemplate template() {
        texts.add(text.toString());
        return new QueryTemplate(List.copyOf(texts), List.copyOf(slices));
    }

    /** Returns the author's text with a fuller name, or a query in brackets, in place of some tables. */
    static String replacingTables(ParsedSelect tree, Function<TableName, @Nullable String> replacements) {
        TokenList tokens = tree.tokens;
        Map<Integer, Table> starts = new HashMap<>();
        Set<String> queries = new HashSet<>();
        Map<TableName, String> texts = new HashMap<>();
        for (Table table : tree.tables()) {
            String text = texts.computeIfAbsent(tree.name(table), replacements);
            if (text != null) {
                starts.put(tree.first(table), table);
                if (text.startsWith("(")) {
                    queries.add(
                            table.getAlias() == null
                                    ? tree.name(table).key()
                                    : tree.identifier(table.getAlias().getName())
                                            .key());
                }
            }
        }
        StringBuilder sql = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            sql.append(
                    tokens.sql(),
                    i == 0 ? tokens.get(0).start() : tokens.get(i - 1).end(),
                    tokens.get(i).start());
            Table table = starts.get(i);
            int length = tokens.from(i).nameLength();
            if (table != null) {
                String text = Objects.requireNonNull(texts.get(tree.name(table)));
                i += length - 1;
                boolean unnamed = text.startsWith("(") && table.getAlias() == null;
                sql.append(text).append(unnamed ? " " + tokens.get(i).source(tokens.sql()) : "");
            } else {
                // A derived table has no schema by which its columns could be named.
                i += length == 5 && queries.contains(tokens.get(i + 2).text()) ? 2 : 0;
                sql.append(tokens.get(i).source(tokens.sql()));
            }
        }
        return sql.toString();
    }
}
