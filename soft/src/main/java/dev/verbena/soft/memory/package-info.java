/**
 * Memory regions, memory windows, their keys, and the checks on a peer's access to them. It knows nothing of queues or
 * transports.
 */
package dev.verbena.soft.memory;
