/** The client and server of {@code verbena ping}, which speak the protocol of Linux's {@code rping}. */
package dev.verbena.cli.ping;
