/**
 * Memory regions, and the grants that open part of a region to a peer. A grant is a memory window where the device has
 * them, and otherwise a memory region of its own.
 */
package dev.verbena.ibverbs.memory;
