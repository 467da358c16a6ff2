package dev.txgate.internal.dialect;

/** The spelling of txgate's SQL on an unknown database. */
final class GenericWriter implements SqlWriter {
    @Override
    public boolean insertsSeveralRows() {
        return false;
    }
}
