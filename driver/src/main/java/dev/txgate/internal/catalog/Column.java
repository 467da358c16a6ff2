package dev.txgate.internal.catalog;

/**
 * A column of a table.
 *
 * @param typeName the database's name for its type
 * @param type how it compares and what it holds unchanged
 */
public record Column(
        String name, String typeName, KeyColumnType type, boolean nullable, Fill fill, Declaration declaration) {

    /**
     * A column's type in full, so that a value from elsewhere can be given that type.
     *
     * @param collation empty where the type has none
     */
    public record Declaration(String type, String collation) {}

    public Column(String name, String typeName, KeyColumnType type, boolean nullable, Fill fill) {
        this(name, typeName, type, nullable, fill, new Declaration(typeName, ""));
    }

    /** SQL's NULL as a key. */
    public enum Null {
        NULL
    }

    /** Where a value comes from when a statement gives none. */
    public enum Fill {
        NOTHING,
        DEFAULT,
        /** A counter, which also replaces a given 0 or NULL on some databases. */
        COUNTER,
        /** The database sets it, also in an update that does not name it. */
        COMPUTED
    }
}
