/** Turns the generic tests of a dbt project into checks. */
@NullMarked
package dev.txgate.internal.dbt;

import org.jspecify.annotations.NullMarked;
