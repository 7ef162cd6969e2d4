/**
 * Blocking reads and writes over the {@code protocol} package, and the threads and locks that make progress for them.
 */
package dev.verbena.sdp.stream;
