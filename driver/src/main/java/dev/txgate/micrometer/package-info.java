/** Optional: meters for each check. It needs Micrometer on the class path. */
@NullMarked
package dev.txgate.micrometer;

import org.jspecify.annotations.NullMarked;
