package dev.txgate.internal.impact;

import dev.txgate.internal.catalog.TableId;
import dev.txgate.internal.impact.KeySource.KeyNeed;
import dev.txgate.internal.rowimage.RowLayout;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one change of a statement must tell the rules about a table's changes. A need is null where nothing can meet it.
 *
 * @param table the rules' table, of which the changed one may be a partition
 * @param layout null if that table's rows cannot be followed
 * @param images the locking reads that give the old rows
 * @param locators values by which the old rows can be found in the committed data, should those reads miss one; none if there are none
 * @param newKeys the primary keys that rows may have gained
 * @param whyUnknown the reason to give, with the fix, if those do not tell the rows
 * @param unfollowed the columns that it updates with nothing being collected, since no rule reads them
 */
public record OldRowTask(
        TableId table,
        @Nullable RowLayout layout,
        boolean enforced,
        boolean removes,
        @Nullable KeyNeed images,
        List<KeyNeed> locators,
        boolean addsKeys,
        @Nullable KeyNeed newKeys,
        Proof proof,
        String whyUnknown,
        Set<String> unfollowed) {

    /** What shows that each of the new keys was written, since a source may give too many. */
    public enum Proof {
        /** That the statement succeeded, as a plain insert of listed rows. */
        SUCCESS,
        /** That they are as many as the rows that it counts. */
        COUNT,
        /** Nothing quite, but it is an upsert, which inserts each row that it does not meet. */
        UPSERT,
        NONE
    }

    /** Returns the reason to give if the new keys are not known. */
    public String whyKeysUnknown() {
        return proof == Proof.NONE
                ? whyUnknown
                : "a statement added rows to " + table
                        + " whose primary keys txgate cannot tell. Give each key as a plain value of its column's type, or let an identity column make it";
    }

    /** Returns it with nothing to collect. */
    OldRowTask unknown(String why) {
        return new OldRowTask(
                table, layout, enforced, removes, null, List.of(), addsKeys, null, Proof.NONE, why, unfollowed);
    }
}
