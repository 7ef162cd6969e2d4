/**
 * A key-value store whose clients fetch values with RDMA Reads.
 */
package dev.verbena.examples.store;
