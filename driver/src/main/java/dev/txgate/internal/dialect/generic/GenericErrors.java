package dev.txgate.internal.dialect.generic;

import dev.txgate.internal.dialect.ErrorClassifier;
import dev.txgate.internal.dialect.ErrorKind;
import java.sql.SQLException;

/** The errors of an unknown database. */
final class GenericErrors implements ErrorClassifier {
    @Override
    public ErrorKind classify(SQLException e) {
        return ErrorClassifier.hasState(e, "42") || ErrorClassifier.hasState(e, "S0002")
                ? ErrorKind.UNDEFINED_NAME
                : ErrorClassifier.super.classify(e);
    }
}
