/**
 * The thread that reads a device's asynchronous events, completion events and RDMA CM events, runs deadlines, and fails
 * the right object when it meets an error.
 */
package dev.verbena.ibverbs.event;
