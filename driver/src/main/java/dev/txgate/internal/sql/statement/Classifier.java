package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.Cursor;
import dev.txgate.internal.sql.lexer.Syntax;
import dev.txgate.internal.sql.lexer.Syntax.Behaviour;
import dev.txgate.internal.sql.statement.Script.Commit;
import dev.txgate.internal.sql.statement.Script.Control;
import dev.txgate.internal.sql.statement.Script.Trait;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;

/**
 * Tells what a text does to its transaction. This is the safety boundary, so it rests on the lexer alone, reads each
 * token once, and takes whatever it does not know for a write to anything.
 */
public final class Classifier {
    private static final Set<Control> SAVEPOINTS = Set.of(Control.SAVEPOINT, Control.RELEASE, Control.ROLLBACK_TO);

    private final Footprint.Builder unguarded = new Footprint.Builder();
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private Footprint.Builder pending = new Footprint.Builder();
    private Statement current = new Statement();
    private Commit commit = Commit.NO;
    private boolean controls;
    private int statements;

    private Classifier() {}

    public static Script classify(String sql, Syntax syntax) {
        Script first = null;
        for (Syntax reading : syntax.readings()) {
            Script script = new Classifier().read(sql, reading);
            first = first == null || first.equals(script) ? script : widest(first, script);
        }
        return Objects.requireNonNull(first);
    }

    /** Returns what a trigger's body or a view's query may write, call and read. */
    public static Footprint body(String sql, Syntax syntax) {
        Statement body = new Statement();
        Cursor cursor = new Cursor(sql, syntax, body.footprint::observe);
        while (cursor.nextStatement()) {
            new WriteReader(cursor, body).readRest();
        }
        return body.footprint();
    }

    private Script read(String sql, Syntax syntax) {
        Cursor cursor = new Cursor(sql, syntax, (token, following) -> current.footprint.observe(token, following));
        boolean escapes = sql.indexOf('\\') >= 0 && syntax.has(Behaviour.DYNAMIC_SQL);
        while (cursor.nextStatement()) {
            current = new Statement();
            if (traits.contains(Trait.CHANGES_SESSION) && escapes) {
                current.escapes(); // a backslash may mean something else by now
            }
            new StatementReader(cursor, current).read();
            cursor.skipStatement();
            add(current, syntax);
        }
        boolean alone = statements == 1 && !cursor.sawExecutableComment();
        Control control = alone ? current.control : controls ? Control.BURIED : Control.NONE;
        if (alone) {
            traits.add(Trait.SINGLE);
        }
        if (control == Control.BURIED) {
            commitPending();
            traits.add(Trait.CHANGES_MODE);
        }
        // Among several statements, a driver may stop before the one that commits.
        boolean unsure = control == Control.BURIED || (statements > 1 && commit == Commit.YES);
        return new Script(
                control,
                unsure ? Commit.MAYBE : commit,
                unguarded.build(),
                pending.build(),
                Collections.unmodifiableSet(traits),
                alone ? current.name : "",
                alone ? current.source : null);
    }

    private void add(Statement statement, Syntax syntax) {
        statements++;
        // What an earlier statement of the text defines or sets, the catalog does not show yet.
        Footprint own = statement.footprint();
        boolean unseen = own.hasWrites()
                ? traits.contains(Trait.DEFINES) || traits.contains(Trait.CHANGES_SESSION)
                : traits.contains(Trait.DEFINES) && statement.control == Control.NONE && own.size() > 0;
        if (unseen && !statement.inert) {
            statement.footprint.anything();
        }
        traits.addAll(statement.traits);
        if (statement.commit != Commit.NO) {
            if (statements > 1) {
                commitPending();
            }
            commit = statement.commit;
        }
        (statement.unguarded ? unguarded : pending).add(statement.footprint());
        if (statement.hides != null) {
            unguarded.write(new Write(statement.hides, Write.Kind.HIDE));
        }
        boolean harmless = statement.control == Control.NONE
                || (SAVEPOINTS.contains(statement.control) && !syntax.has(Behaviour.SAVEPOINTS_BEGIN));
        controls |= !harmless || statement.traits.contains(Trait.CHANGES_MODE);
    }

    private void commitPending() {
        unguarded.add(pending.build());
        pending = new Footprint.Builder();
    }

    private static Script widest(Script one, Script other) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        traits.addAll(one.traits());
        traits.addAll(other.traits());
        boolean agree = one.control() == other.control();
        Footprint pending = union(one.pending(), other.pending());
        Footprint unguarded = union(one.unguarded(), other.unguarded());
        return new Script(
                agree ? one.control() : Control.BURIED,
                agree && one.commit() == other.commit() ? one.commit() : Commit.MAYBE,
                agree ? unguarded : union(unguarded, pending),
                pending,
                Collections.unmodifiableSet(traits),
                one.name(),
                null);
    }

    private static Footprint union(Footprint one, Footprint other) {
        Footprint.Builder both = new Footprint.Builder();
        both.add(one);
        both.add(other);
        return both.build();
    }
}
