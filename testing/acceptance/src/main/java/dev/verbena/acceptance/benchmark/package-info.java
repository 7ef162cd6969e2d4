/**
 * The benchmark: its rows, the trials that measure Verbena and its peers, and the report.
 */
package dev.verbena.acceptance.benchmark;
