/** What the {@code txgate} command writes, for applications: reports, CSV files and starter files. */
@NullMarked
package dev.txgate.report;

import org.jspecify.annotations.NullMarked;
