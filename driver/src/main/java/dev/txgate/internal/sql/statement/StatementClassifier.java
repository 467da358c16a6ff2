package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.SqlSyntax;
import dev.txgate.internal.sql.lexer.SqlSyntax.Behaviour;
import dev.txgate.internal.sql.lexer.TokenCursor;
import dev.txgate.internal.sql.statement.Classification.Commit;
import dev.txgate.internal.sql.statement.Classification.Control;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;

/**
 * Tells what a text does to its transaction. This is the safety boundary, so it rests on the lexer alone, reads each
 * token once, and takes whatever it does not know for a write to anything.
 */
public final class StatementClassifier {
    private static final Set<Control> SAVEPOINTS = Set.of(Control.SAVEPOINT, Control.RELEASE, Control.ROLLBACK_TO);

    private final WriteSet.WriteSetBuilder unguarded = new WriteSet.WriteSetBuilder();
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private WriteSet.WriteSetBuilder pending = new WriteSet.WriteSetBuilder();
    private ClassificationBuilder current = new ClassificationBuilder();
    private Commit commit = Commit.NO;
    private boolean controls;
    private int statements;

    private StatementClassifier() {}

    public static Classification classify(String sql, SqlSyntax syntax) {
        Classification first = null;
        for (SqlSyntax reading : syntax.readings()) {
            Classification classification = new StatementClassifier().read(sql, reading);
            first = first == null || first.equals(classification) ? classification : widest(first, classification);
        }
        return Objects.requireNonNull(first);
    }

    /** Returns what a trigger's body or a view's query may write, call and read. */
    public static WriteSet body(String sql, SqlSyntax syntax) {
        ClassificationBuilder body = new ClassificationBuilder();
        TokenCursor cursor = new TokenCursor(sql, syntax, body.writeSet::observe);
        while (cursor.nextStatement()) {
            new DmlTargetReader(cursor, body).readRest();
        }
        return body.writeSet();
    }

    private Classification read(String sql, SqlSyntax syntax) {
        TokenCursor cursor =
                new TokenCursor(sql, syntax, (token, following) -> current.writeSet.observe(token, following));
        boolean escapes = sql.indexOf('\\') >= 0 && syntax.has(Behaviour.DYNAMIC_SQL);
        while (cursor.nextStatement()) {
            current = new ClassificationBuilder();
            if (traits.contains(Trait.CHANGES_SESSION) && escapes) {
                current.escapes(); // a backslash may mean something else by now
            }
            new StatementReader(cursor, current).read();
            cursor.skipStatement();
            add(current, syntax);
        }
        boolean single = statements == 1 && !cursor.sawExecutableComment();
        Control control = single ? current.control : controls ? Control.EMBEDDED_TRANSACTION_CONTROL : Control.NONE;
        if (single) {
            traits.add(Trait.SINGLE);
        } else {
            traits.remove(Trait.DEFINES_ONE_TABLE);
        }
        if (control == Control.EMBEDDED_TRANSACTION_CONTROL) {
            commitPending();
            traits.add(Trait.CHANGES_MODE);
        }
        // Among several statements, a driver may stop before the one that commits.
        boolean unsure = control == Control.EMBEDDED_TRANSACTION_CONTROL || (statements > 1 && commit == Commit.YES);
        return new Classification(
                control,
                unsure ? Commit.MAYBE : commit,
                unguarded.build(),
                pending.build(),
                Collections.unmodifiableSet(traits),
                single ? current.name : "",
                single ? current.source : null);
    }

    private void add(ClassificationBuilder statement, SqlSyntax syntax) {
        statements++;
        // What an earlier statement of the text defines or sets, the catalog does not show yet.
        WriteSet own = statement.writeSet();
        boolean unseen = own.hasWrites()
                ? traits.contains(Trait.DEFINES) || traits.contains(Trait.CHANGES_SESSION)
                : traits.contains(Trait.DEFINES) && statement.control == Control.NONE && own.size() > 0;
        if (unseen && !statement.inert) {
            statement.writeSet.mayWriteAnyTable();
        }
        traits.addAll(statement.traits);
        if (statement.commit != Commit.NO) {
            if (statements > 1) {
                commitPending();
            }
            commit = statement.commit;
        }
        (statement.unguarded ? unguarded : pending).add(statement.writeSet());
        if (statement.hides != null) {
            unguarded.write(new TableWrite(statement.hides, TableWrite.WriteKind.SHADOWED_BY_TEMP_TABLE));
        }
        boolean harmless = statement.control == Control.NONE
                || (SAVEPOINTS.contains(statement.control) && !syntax.has(Behaviour.SAVEPOINTS_BEGIN));
        controls |= !harmless || statement.traits.contains(Trait.CHANGES_MODE);
    }

    private void commitPending() {
        unguarded.add(pending.build());
        pending = new WriteSet.WriteSetBuilder();
    }

    private static Classification widest(Classification one, Classification other) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        traits.addAll(one.traits());
        traits.addAll(other.traits());
        boolean agree = one.control() == other.control();
        WriteSet pending = union(one.pending(), other.pending());
        WriteSet unguarded = union(one.unguarded(), other.unguarded());
        return new Classification(
                agree ? one.control() : Control.EMBEDDED_TRANSACTION_CONTROL,
                agree && one.commit() == other.commit() ? one.commit() : Commit.MAYBE,
                agree ? unguarded : union(unguarded, pending),
                pending,
                Collections.unmodifiableSet(traits),
                one.name(),
                null);
    }

    private static WriteSet union(WriteSet one, WriteSet other) {
        WriteSet.WriteSetBuilder both = new WriteSet.WriteSetBuilder();
        both.add(one);
        both.add(other);
        return both.build();
    }
}
