package dev.txgate.internal.sql.dml;

import static dev.txgate.internal.sql.lexer.Keywords.words;

import dev.txgate.internal.sql.lexer.Identifier;
import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.SqlSyntax.Grammar;
import dev.txgate.internal.sql.lexer.Token;
import dev.txgate.internal.sql.lexer.Token.TokenKind;
import dev.txgate.internal.sql.lexer.TokenList;
import dev.txgate.internal.sql.statement.TableWrite;
import dev.txgate.internal.sql.statement.WriteSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a body in SQL, PL/pgSQL or MySQL's procedural language. It does not follow the flow of control: it finds the
 * places where a statement can start, and reads each write and assignment there.
 *
 * <p>For example, {@code IF NEW.amount > 0 THEN UPDATE orders SET total = total + NEW.amount WHERE id = NEW.order_id;
 * END IF} gives an update of the rows of {@code orders} whose {@code id} is the new row's {@code order_id}.
 */
public final class RoutineParser {
    private static final Set<String> BEFORE_STATEMENT = words("; begin atomic then else loop do repeat");
    private static final Set<String> UNREADABLE = words("execute set_config alias commit rollback");
    private static final Set<String> UNREADABLE_STATEMENTS = words("""
        create alter drop rename truncate copy load import refresh cluster reindex grant revoke prepare reset discard do
        start savepoint xa use lock unlock flush analyze optimize repair check explain reassign security
        """);

    private static final Set<String> BRANCHES = words("if case loop while repeat for foreach");
    private static final Set<String> WAYS_OUT = words("return leave exit exception");
    private static final Pattern CALL = Pattern.compile("([\\w$]+)`?\\s*\\(");

    private final SqlSyntax syntax;
    private final Variables variables;
    private final KnownRoutines routines;

    /** What the catalog says of the names that a body calls. */
    public interface KnownRoutines {
        boolean exists(String name);

        /** Returns whether it can assign its caller's variables. */
        boolean returnsArguments(String name);
    }

    private RoutineParser(Routine routine, KnownRoutines routines) {
        this.routines = routines;
        syntax = routine.syntax();
        variables = new Variables(routine);
    }

    /** Returns what the body does; null if it may do anything. */
    public static @Nullable RoutineBody read(Routine routine, KnownRoutines routines) {
        TokenList tokens = routine.text() == null ? null : ValueReader.tokens(routine.text(), routine.syntax());
        return tokens == null ? null : new RoutineParser(routine, routines).read(tokens);
    }

    private @Nullable RoutineBody read(TokenList body) {
        if (hasUnreadableWord(body) || hasBrokenString(body)) {
            return null;
        }
        List<TokenList> pieces = body.split(";");
        boolean declaring = false;
        for (TokenList piece : pieces) {
            int declare = piece.find("declare");
            declaring = !piece.get(0).is("begin") && declaring && !syntax.has(Behaviour.COMPOUND_STATEMENTS);
            if (declare < piece.size() || declaring) {
                variables.declare(declare < piece.size() ? piece.from(declare + 1) : piece);
                declaring = piece.find("begin") == piece.size() || piece.find("begin") < declare;
            }
            if (!readAssignments(piece)) {
                return null;
            }
        }
        List<RowWrite> writes = new ArrayList<>();
        Set<TableWrite> others = new HashSet<>();
        List<RoutineCall> calls = new ArrayList<>();
        WriteSet all = DmlParser.writesOf(body, syntax);
        Set<RowWrite> conditional = new HashSet<>();
        int branches = 0;
        for (TokenList piece : pieces) {
            branches += branchesOpened(piece);
            int start = piece.find(i -> startsStatement(piece, i)
                    && (piece.get(i).isAny(DmlParser.VERBS) || piece.get(i).is("with")));
            DmlStatement statement =
                    renamesRow(piece.from(start)) ? null : DmlParser.read(piece.from(start), variables.reader());
            WriteSet unread = DmlParser.writesOf(statement == null ? piece : piece.slice(0, start), syntax);
            if (unread.mayWriteAnyTable()) {
                return null;
            }
            if (statement != null) {
                writes.addAll(statement.nested());
                writes.addAll(statement.main());
                if (branches > 0 || piece.any(token -> token.is("handler"))) {
                    conditional.addAll(statement.nested());
                    conditional.addAll(statement.main());
                }
            }
            others.addAll(unread.writes());
            calls.addAll(RoutineCall.in(
                    piece,
                    renamesRow(piece)
                            ? variables.reader().with(name -> DmlValue.Unresolved.EXPRESSION)
                            : variables.reader(),
                    all.calls()));
        }
        // On PostgreSQL, the row that a trigger returns is the one that is stored.
        Set<String> returned = IntStream.range(0, body.size())
                .filter(i -> body.get(i).is("return"))
                .mapToObj(i -> body.get(i + 2).is(";") ? body.get(i + 1).text() : "")
                .collect(Collectors.toSet());
        return new RoutineBody(
                writes,
                conditional,
                new WriteSet(others, false, all.calls(), all.words()),
                calls,
                Set.of("new", "null").containsAll(returned) ? variables.assignedColumns() : null,
                !Set.of("new").containsAll(returned));
    }

    /** SQLite's {@code RAISE(ROLLBACK, …)} and {@code OR ROLLBACK} only fail the statement. */
    private static boolean hasUnreadableWord(TokenList body) {
        return IntStream.range(0, body.size())
                .anyMatch(i -> body.get(i).isAny(UNREADABLE)
                        && !(body.get(i).is("rollback")
                                && (body.get(i - 1).is("(") || body.get(i - 1).is("or"))));
    }

    /** MySQL gives a body's text with the escapes taken out of its strings, so that code can seem to be in one. */
    private boolean hasBrokenString(TokenList body) {
        return syntax.has(Grammar.BACKSLASH_ESCAPES)
                && IntStream.range(0, body.size())
                        .filter(i -> body.get(i).kind() == TokenKind.STRING)
                        .anyMatch(i -> {
                            String text = body.get(i).source(body.sql());
                            Token next = body.get(i + 1);
                            return text.length() < 2
                                    || text.charAt(text.length() - 1) != text.charAt(0)
                                    || text.matches("(?is).*(;.*(insert|update|delete|replace|call|set)\\s|\\\\).*")
                                    || CALL.matcher(text)
                                            .results()
                                            .anyMatch(call -> routines.exists(Identifier.key(call.group(1))))
                                    || next.is("(")
                                    || (next.isName()
                                            && next.start() == body.get(i).end());
                        });
    }

    /**
     * Returns how many branches a piece opens, less those that it closes. After a way out, the rest of the body is one.
     */
    private static int branchesOpened(TokenList piece) {
        if (piece.get(0).is("end")) {
            return piece.get(1).isAny(BRANCHES) ? -1 : 0;
        }
        return (int) IntStream.range(0, piece.size())
                .filter(i -> startsStatement(piece, i)
                        && (piece.get(i).isAny(BRANCHES) || piece.get(i).isAny(WAYS_OUT))
                        && !piece.any(token -> token.is("handler")))
                .count();
    }

    /** Returns whether {@code NEW} or {@code OLD} may be the name of a table or an alias here. */
    private static boolean renamesRow(TokenList tokens) {
        return IntStream.range(0, tokens.size())
                .anyMatch(i -> Variables.ROWS.contains(tokens.get(i).text())
                        && !tokens.get(i + 1).is(".")
                        && !(tokens.get(i - 1).is("(")
                                && tokens.get(i + 1).is(")")
                                && !tokens.get(i - 2).is("from")));
    }

    private static boolean startsStatement(TokenList piece, int index) {
        Token before = piece.get(index - 1);
        boolean label = (before.is(":") && !piece.get(index - 2).is(":"))
                || (before.is(">") && piece.get(index - 2).is(">"));
        boolean upsert = before.is("do") && piece.slice(0, index).any(token -> token.is("conflict"));
        return piece.get(index).isName()
                && (index == 0
                        || label
                        || (before.isAny(BEFORE_STATEMENT) && !upsert)
                        || piece.slice(0, Math.min(index, 8)).any(token -> token.is("handler")));
    }

    /** Notes what a piece assigns, and returns false if it has a statement whose effect is not known. */
    private boolean readAssignments(TokenList piece) {
        for (int i = 0; i < piece.size(); i++) {
            Token token = piece.get(i);
            TokenList rest = piece.from(i + 1);
            if (token.is("into")) {
                forgetTargets(rest.get(0).is("strict") ? rest.from(1) : rest);
            }
            // On MariaDB, a function too can have OUT parameters.
            boolean passesVariables = syntax.has(Behaviour.COMPOUND_STATEMENTS) || piece.any(other -> other.is("call"));
            if (token.isName() && rest.get(0).is("(") && passesVariables && routines.returnsArguments(token.text())) {
                variables.forgetAll(rest.slice(0, rest.closing(0)));
            }
            if (!startsStatement(piece, i)) {
                continue;
            }
            if (token.isAny(UNREADABLE_STATEMENTS) && !rest.get(0).is("(")) {
                return false;
            } else if (token.is("set")
                    && !piece.slice(0, i)
                            .any(other -> other.isAny(DmlParser.VERBS) && piece.any(word -> word.is("handler")))) {
                if (!syntax.has(Behaviour.COMPOUND_STATEMENTS)
                        || !rest.split(",").stream().allMatch(this::readSet)) {
                    return false;
                }
            } else if (token.is("for") || token.is("foreach")) {
                forgetTargets(rest);
            } else if (token.is("get")) {
                variables.forgetAll(rest);
            } else {
                assignment(piece.from(i));
            }
        }
        return true;
    }

    /** Anything but a variable would be a setting of the session. */
    private boolean readSet(TokenList assignment) {
        return (assignment.get(0).is("@") && !assignment.get(1).is("@")) || assignment(assignment);
    }

    /** Notes the assignment that starts here, and returns whether it is one to a variable. */
    private boolean assignment(TokenList tokens) {
        int name = tokens.nameLength();
        int equals = tokens.get(name).is(":") ? name + 1 : name;
        if (tokens.get(name).is("[")) {
            return variables.assign(tokens.slice(0, name), null);
        }
        return name > 0
                && tokens.get(equals).is("=")
                && variables.assign(tokens.slice(0, name), tokens.from(equals + 1));
    }

    private void forgetTargets(TokenList list) {
        for (TokenList rest = list; ; ) {
            rest = rest.get(0).is("@") ? rest.from(1) : rest;
            int name = rest.nameLength();
            boolean unused = name > 0 && variables.assign(rest.slice(0, name), null);
            if (!rest.get(name).is(",")) {
                return;
            }
            rest = rest.from(name + 1);
        }
    }
}
