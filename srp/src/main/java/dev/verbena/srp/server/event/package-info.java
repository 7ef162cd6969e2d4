/** The interface through which the target's internal packages report logins, faults and other events. */
package dev.verbena.srp.server.event;
