/** The initiator's state that outlives a channel: its lock, its command queues, retries, and command timeouts. */
package dev.verbena.srp.client.session;
