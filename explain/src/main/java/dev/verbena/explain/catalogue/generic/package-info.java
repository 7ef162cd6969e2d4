/**
 * Formats that match any program which prints rdma-core's statuses, events or calls, and the filters that reject false
 * matches.
 */
package dev.verbena.explain.catalogue.generic;
