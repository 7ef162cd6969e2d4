/** Parsers and checks for command-line values: addresses, networks, sizes, times, file names and the common options. */
package dev.verbena.cli.args;
