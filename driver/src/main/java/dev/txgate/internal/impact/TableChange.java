package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.sql.statement.TableWrite.WriteKind;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a statement does to one table, directly or not.
 *
 * @param kind never {@link WriteKind#ANY}, which is split into its parts
 * @param columns for an update or a conversion, the columns that may change; null for all
 * @param origins for each column whose values in the changed rows are those of the rows that the statement itself
 *     writes, the column there
 * @param route how the statement reaches the table, in words; empty where it names it
 */
record TableChange(
        TableId table, WriteKind kind, @Nullable Set<String> columns, Map<String, String> origins, String route) {

    boolean adds() {
        return kind != WriteKind.DELETE && kind != WriteKind.TRUNCATE;
    }

    boolean removes() {
        return kind != WriteKind.INSERT;
    }

    /** Returns whether it is a write of rows, as opposed to a step in building a schema. */
    boolean writesRows() {
        return kind != WriteKind.DDL_CHANGES_COLUMNS
                && kind != WriteKind.DDL_CONVERTS_VALUES
                && kind != WriteKind.TRUNCATE;
    }
}
