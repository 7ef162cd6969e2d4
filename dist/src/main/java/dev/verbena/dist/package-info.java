/**
 * Generates the man pages and the shell completion that go into the command's archive.
 */
package dev.verbena.dist;
