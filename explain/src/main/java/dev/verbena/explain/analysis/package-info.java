/**
 * Groups events into incidents, finds the first fault of each, ranks its causes, and builds the results of the API. No
 * other internal package may use the exported types, so that this is the only one in a cycle with the exported package.
 */
package dev.verbena.explain.analysis;
