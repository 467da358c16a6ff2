/** Results as text, JSON, JUnit XML and HTML. */
@NullMarked
package dev.txgate.cli.report;

import org.jspecify.annotations.NullMarked;
