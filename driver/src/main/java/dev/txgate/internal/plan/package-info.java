/** Compiles checks against a catalog into immutable queries. Needs no connection. */
@NullMarked
package dev.txgate.internal.plan;

import org.jspecify.annotations.NullMarked;
