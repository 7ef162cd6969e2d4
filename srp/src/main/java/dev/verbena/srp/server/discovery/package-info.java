/** The target's answers to device management MADs, through which initiators discover it. */
package dev.verbena.srp.server.discovery;
