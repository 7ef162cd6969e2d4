/**
 * The entry point, and one class for each command, with its options and checks of usage. The work is done in the
 * subpackages, which never use this package.
 */
package dev.verbena.cli;
