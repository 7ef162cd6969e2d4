/**
 * Completion queues: polling, arming and waiting. Also the group of queue pairs that a completion is looked up in,
 * whose lock guards the data path.
 */
package dev.verbena.ibverbs.cq;
