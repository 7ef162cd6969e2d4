/**
 * The path of a command through one channel of the target: credits, ordering, data buffers, RDMA and the response. The
 * channel's lock guards everything here.
 */
package dev.verbena.srp.server.command;
