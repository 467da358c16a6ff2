/** Optional: what makes a swapped URL enough under Spring Boot, and an assertion for Spring's tests. */
@NullMarked
package dev.txgate.spring;

import org.jspecify.annotations.NullMarked;
