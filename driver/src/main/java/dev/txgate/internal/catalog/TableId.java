package dev.txgate.internal.catalog;

import dev.txgate.internal.sql.lexer.Identifier;

/** A table or view, named exactly as the catalog names it. */
public record TableId(String schema, String name) {

    public String key() {
        return Identifier.key(name);
    }

    @Override
    public String toString() {
        return name;
    }
}
