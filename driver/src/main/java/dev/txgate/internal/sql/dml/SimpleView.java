package dev.txgate.internal.sql.dml;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.lexer.TokenList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A view of some rows and columns of one table, so that a write to it is a write to that table.
 *
 * @param columns for each of the view's columns in order, the table's column that it shows; empty for an expression
 */
public record SimpleView(TableName table, List<String> columns) {
    private static final Set<String> COMBINING = words("distinct group having window limit union intersect except");

    /** Reads a view's query as the database gives it, with every column listed; null if it has another shape. */
    public static @Nullable SimpleView read(String definition, SqlSyntax syntax) {
        TokenList tokens = ValueReader.tokens(definition, syntax);
        if (tokens == null
                || !tokens.get(0).is("select")
                || tokens.find(i -> tokens.get(i).isAny(COMBINING)) < tokens.size()) {
            return null;
        }
        int from = tokens.find("from");
        RowWrite.Target table =
                FilterReader.target(tokens.slice(from + 1, Math.min(tokens.find("where"), tokens.find("order"))));
        List<String> columns = new ArrayList<>();
        for (TokenList item : tokens.slice(1, from).split(",")) {
            TokenList shown = item.slice(0, item.find("as"));
            columns.add(shown.isName() ? shown.last().text() : "");
        }
        return table == null ? null : new SimpleView(table.name(), columns);
    }
}
