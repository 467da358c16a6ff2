package dev.txgate.internal.plan;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.catalog.Catalog;
import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.sql.dml.Routine;
import dev.txgate.internal.sql.dml.RoutineBody;
import dev.txgate.internal.sql.dml.RoutineParser;
import dev.txgate.internal.sql.lexer.Keywords;
import dev.txgate.internal.sql.lexer.Lexer;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.TokenList;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Proves from its body that a user's function reads no table, nor does anything that it calls. A declaration such as
 * {@code IMMUTABLE} or {@code NO SQL} proves nothing, since no database enforces it.
 */
record FunctionReads(Catalog catalog) implements RoutineParser.KnownRoutines {
    /** Ways to a table without a FROM clause, and what depends on who calls. */
    private static final Set<String> UNCERTAIN =
            words("table fetch move open cursor refcursor handler call show current_user current_role");

    /** A function whose arguments may be separated by the word FROM. */
    private static final Set<String> TAKES_FROM = words("extract substring substr trim overlay");

    /** Returns whether any function with this name may read a table. */
    boolean mayRead(String name) {
        return mayRead(name, new HashSet<>());
    }

    private boolean mayRead(String name, Set<String> seen) {
        Set<Routine> sources = catalog.bodies().get(name);
        return seen.add(name) && (sources == null || sources.stream().anyMatch(source -> mayRead(source, seen)));
    }

    private boolean mayRead(Routine source, Set<String> seen) {
        String text = source.text();
        RoutineBody body = RoutineParser.read(source, this);
        if (text == null
                || body == null
                || body.hasWrites()
                || body.rest().words().contains(WriteSet.ANY_NAME)) {
            return true;
        }
        TokenList tokens = tokens(text, source.syntax());
        String home = home(source);
        return IntStream.range(0, tokens.size()).anyMatch(i -> isUncertain(tokens, i, source.syntax()))
                || catalog.operators().stream().anyMatch(text::contains)
                || body.rest().words().stream()
                        .anyMatch(word -> catalog.rowFunctions().contains(word) && mayRead(word, seen))
                || body.rest().calls().stream()
                        .anyMatch(call -> catalog.isRoutine(call) ? mayRead(call, seen) : !Keywords.isBuiltIn(call))
                || (home != null && mayCallUnlisted(tokens, home));
    }

    private static boolean isUncertain(TokenList tokens, int at, SqlSyntax syntax) {
        Token token = tokens.get(at);
        if (token.kind() == Token.TokenKind.STRING) {
            // MySQL gives a body with the escapes taken out of its strings, so that code can seem to be in one.
            return syntax.has(SqlSyntax.Grammar.BACKSLASH_ESCAPES)
                    && token.source(tokens.sql()).matches("(?is).*(select|table|\\().*");
        }
        // A notice could not be told from that of a deferred trigger, which the application must get.
        return token.isAny(UNCERTAIN)
                || (token.is("raise") && tokens.get(at + 1).isAny(words("debug log info notice warning")))
                || (token.is("from") && !separatesOperands(tokens, at));
    }

    private static boolean separatesOperands(TokenList tokens, int from) {
        if (tokens.get(from - 1).is("distinct") && tokens.get(from - 2).isAny(words("is not"))) {
            return true;
        }
        int depth = 0;
        for (int i = from - 1; i >= 0 && !(depth == 0 && tokens.get(i).is("select")); i--) {
            depth += tokens.get(i).nesting();
            if (depth > 0) {
                return tokens.get(i - 1).isAny(TAKES_FROM);
            }
        }
        return false;
    }

    /** Returns whether the view may call another function than those which were read under that name. */
    boolean mayCallUnlisted(TableId id, Catalog.View view) {
        return view.calls().stream()
                .flatMap(call -> catalog.bodies().getOrDefault(call, Set.of()).stream())
                .filter(source -> home(source) != null)
                .findAny()
                .filter(source -> mayCallUnlisted(tokens(view.definition(), source.syntax()), id.schema()))
                .isPresent();
    }

    /** Returns the one schema of a function, on a database that lists only the functions which the user may call. */
    private static @Nullable String home(Routine source) {
        List<String> schemas = source.schemas();
        return schemas != null && schemas.size() == 1 ? schemas.get(0) : null;
    }

    private static TokenList tokens(String text, SqlSyntax syntax) {
        return new TokenList(text, new Lexer(text, syntax).all());
    }

    /** Code runs with its definer's rights, so a listed function may only be a namesake of the one that it calls. */
    private boolean mayCallUnlisted(TokenList tokens, String home) {
        return IntStream.range(0, tokens.size())
                .filter(i -> tokens.get(i).isName() && tokens.get(i + 1).is("("))
                .anyMatch(i -> {
                    String schema = tokens.get(i - 1).is(".")
                            ? tokens.get(i - 2).identifier(tokens.sql()).text()
                            : home;
                    Set<Routine> sources =
                            catalog.bodies().getOrDefault(tokens.get(i).text(), Set.of());
                    return (!sources.isEmpty() || tokens.get(i - 1).is("."))
                            && sources.stream().noneMatch(source -> schema.equals(home(source)));
                });
    }

    @Override
    public boolean exists(String name) {
        return catalog.isRoutine(name);
    }

    @Override
    public boolean returnsArguments(String name) {
        return false;
    }
}
