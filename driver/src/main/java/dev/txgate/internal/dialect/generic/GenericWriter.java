package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.dialect.SqlWriter;

/** The spelling of txgate's SQL on an unknown database. */
final class GenericWriter implements SqlWriter {
    @Override
    public boolean insertsSeveralRows() {
        return false;
    }
}
