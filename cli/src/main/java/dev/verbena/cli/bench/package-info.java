/**
 * The client, server, wire format and reports of {@code verbena bench}. {@code disk load} shares its timing, statistics
 * and local peer process.
 */
package dev.verbena.cli.bench;
