package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.statement.Script.Commit;
import dev.txgate.internal.sql.statement.Script.Control;
import dev.txgate.internal.sql.statement.Script.Trait;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What has been learnt of the statement that is being read. */
final class Statement {
    final Footprint.Builder footprint = new Footprint.Builder();
    final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    Control control = Control.NONE;
    Commit commit = Commit.NO;
    String name = "";

    @Nullable
    String source;

    /** A temporary table that it creates, and that would hide its namesake from the checks. */
    @Nullable
    TableName hides;

    /** Whether its own writes are beyond the reach of a check and a rollback. */
    boolean unguarded;

    /** Whether the names in it are only mentioned, as in a definition, and nothing that they name runs. */
    boolean inert;

    void write(@Nullable TableName table, Write.Kind kind) {
        if (table == null) {
            footprint.anything();
        } else {
            footprint.write(new Write(table, kind));
        }
    }

    /** Notes that it may write anything and commit that by itself. */
    void escapes() {
        footprint.anything();
        control = Control.BURIED;
        unguarded = true;
    }

    Footprint footprint() {
        Footprint all = footprint.build();
        return inert ? new Footprint(all.writes(), all.anything(), Set.of(), Set.of()) : all;
    }
}
