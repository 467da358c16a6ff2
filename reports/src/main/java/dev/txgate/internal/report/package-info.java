/** Results as text, JSON, JUnit XML and HTML. */
@NullMarked
package dev.txgate.internal.report;

import org.jspecify.annotations.NullMarked;
