package dev.txgate.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What narrowing needs to know of a stored table. Column names are in lower case. */
public interface Relation {
    List<String> columnNames();

    /** Returns the primary key's columns; none if there is no such key. */
    List<String> primaryKey();

    boolean isNullable(String column);

    /** Returns a label that columns share when equality means the same in them; null if the column can be no key. */
    @Nullable
    String domain(String column);
}
