package dev.txgate.internal.text;

import java.util.List;
import java.util.stream.IntStream;

/** Finds the column of the violating rows that a check's author has named. */
public final class ColumnNames {
    private ColumnNames() {}

    /** Returns its index, or -1. Databases fold names to either case, so case only decides between two columns. */
    public static int indexOf(String name, List<String> columns) {
        return columns.contains(name)
                ? columns.indexOf(name)
                : IntStream.range(0, columns.size())
                        .filter(i -> columns.get(i).equalsIgnoreCase(name))
                        .findFirst()
                        .orElse(-1);
    }
}
