/**
 * Parsers for crash reports, which are too long for a template: Linux oopses and WinDbg output, and the analysis of
 * their stacks and addresses.
 */
package dev.verbena.explain.crash;
