/**
 * The event loop: a progress group's lock, clock, timers, waits and counters. It knows nothing of sockets or queue
 * pairs.
 */
package dev.verbena.soft.loop;
