/** Watches a run's device: it explains each fault in the terms of libibverbs, and checks programs in strict mode. */
package dev.verbena.uverbs.monitor;
