/** Gives one transaction its verdict: chooses the checks, takes their locks, runs them and reports. */
@NullMarked
package dev.txgate.internal.commit;

import org.jspecify.annotations.NullMarked;
