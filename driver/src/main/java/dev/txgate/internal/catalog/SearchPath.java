package dev.txgate.internal.catalog;

import java.util.List;

/**
 * How names resolve.
 *
 * @param schemas the schemas that an unqualified name is looked up in, in order
 */
public record SearchPath(List<String> schemas, IdentifierCase identifierCase) {}
