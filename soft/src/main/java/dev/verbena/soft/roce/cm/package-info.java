/**
 * The InfiniBand connection manager: listening, REQ, REP and RTU, DREQ and DREP, and SIDR. It serves the Java API's queue
 * pairs, and through {@code ConnectionManager} those that a native program moves itself.
 */
package dev.verbena.soft.roce.cm;
