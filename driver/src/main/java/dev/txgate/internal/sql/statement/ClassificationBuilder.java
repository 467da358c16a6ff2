package dev.txgate.internal.sql.statement;

import dev.txgate.internal.sql.lexer.TableName;
import dev.txgate.internal.sql.statement.Classification.Commit;
import dev.txgate.internal.sql.statement.Classification.Control;
import dev.txgate.internal.sql.statement.Classification.Trait;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What has been learnt of the statement that is being read. */
final class ClassificationBuilder {
    final WriteSet.WriteSetBuilder writeSet = new WriteSet.WriteSetBuilder();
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

    /** Whether the names in it are only mentioned, as in DDL, and nothing that they name runs. */
    boolean inert;

    void write(@Nullable TableName table, TableWrite.WriteKind kind) {
        if (table == null) {
            writeSet.mayWriteAnyTable();
        } else {
            writeSet.write(new TableWrite(table, kind));
        }
    }

    /** Notes that it may write anything and commit that by itself. */
    void escapes() {
        writeSet.mayWriteAnyTable();
        control = Control.EMBEDDED_TRANSACTION_CONTROL;
        unguarded = true;
    }

    WriteSet writeSet() {
        WriteSet all = writeSet.build();
        return inert ? new WriteSet(all.writes(), all.mayWriteAnyTable(), Set.of(), Set.of()) : all;
    }
}
