/** The engines for computed joins. The driver finds them on the class path; an application calls none of this. */
@NullMarked
package dev.txgate.joins;

import org.jspecify.annotations.NullMarked;
