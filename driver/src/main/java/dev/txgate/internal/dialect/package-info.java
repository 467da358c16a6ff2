/** What a database must supply, as a few small roles. Names no database. */
@NullMarked
package dev.txgate.internal.dialect;

import org.jspecify.annotations.NullMarked;
