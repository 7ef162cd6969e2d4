/**
 * What {@code scripts/test-adapter} runs: the contract suite and the benchmark on a user's own adapter, and the report of
 * both. Only child processes touch the adapter, so that the report outlives their crashes and hangs.
 */
package dev.verbena.acceptance.adapter;
