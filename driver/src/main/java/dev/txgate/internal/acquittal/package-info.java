/** Short cuts that show from the changed rows that a check still holds. They can only acquit, and never refuse. */
@NullMarked
package dev.txgate.internal.acquittal;

import org.jspecify.annotations.NullMarked;
