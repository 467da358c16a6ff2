/** What a row was, in a form that can go back to the database. */
@NullMarked
package dev.txgate.internal.rowimage;

import org.jspecify.annotations.NullMarked;
