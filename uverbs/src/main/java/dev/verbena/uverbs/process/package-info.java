/**
 * Starts the command as a shell would, passes our signals on to it, and takes its exit status. The JDK's {@code Process}
 * cannot: it closes inherited descriptors, recodes arguments, and does not tell a signal from an exit code.
 */
package dev.verbena.uverbs.process;
