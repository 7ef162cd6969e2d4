/** Copies between the standard streams and an SDP socket, for {@code verbena cat}. */
package dev.verbena.cli.cat;
