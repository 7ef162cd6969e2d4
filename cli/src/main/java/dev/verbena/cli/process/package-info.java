/** The command's process: its standard streams and file descriptors, signals, uncaught exceptions and exit status. */
package dev.verbena.cli.process;
