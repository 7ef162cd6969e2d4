/** The initiator's settings and fixed limits, as its internal packages read them. */
package dev.verbena.srp.client.settings;
