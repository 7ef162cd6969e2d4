/** The initiator's background thread, which triggers the timeout checks and reconnects after a lost connection. */
package dev.verbena.srp.client.recovery;
