/** Runs the contract suite in a JVM of its own, and reads the journal of its results. */
package dev.verbena.acceptance.suite;
