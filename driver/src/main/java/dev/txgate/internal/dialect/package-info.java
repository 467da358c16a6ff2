/** What differs between databases: syntax, catalog, locks and how a commit is checked. */
@NullMarked
package dev.txgate.internal.dialect;

import org.jspecify.annotations.NullMarked;
