/**
 * What a JVM can measure of its own memory, threads and descriptors, for the footprint tests and the soak run.
 */
package dev.verbena.acceptance.gauges;
