/**
 * Reads each log, matches the formats and crash parsers against it, and stores one event for each recognised message in
 * bounded memory.
 */
package dev.verbena.explain.scan;
