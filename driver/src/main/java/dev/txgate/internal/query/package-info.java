/** Parses a check's SELECT, derives its count and row queries, and finds its key. The only user of JSQLParser. */
@NullMarked
package dev.txgate.internal.query;

import org.jspecify.annotations.NullMarked;
