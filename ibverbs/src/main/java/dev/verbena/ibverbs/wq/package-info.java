/**
 * Work queues: the send queue, the receive queue and the shared receive queue. They account for slots, write and post
 * work requests, and build the completions and faults of those requests.
 */
package dev.verbena.ibverbs.wq;
