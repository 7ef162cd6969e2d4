/**
 * An open {@code ibv_context} and its port: attributes, capabilities, limits, the source GID, the quirks of its driver,
 * and the device's counters.
 */
package dev.verbena.ibverbs.device;
