/**
 * What the queue pairs and completion queues of every provider have in common: the state machine, the first fault, the
 * slots of a send queue, and the ring of completions. Nothing here locks, so each provider calls it under its own lock.
 * It uses the API and {@code spi}, and neither of those may use it.
 */
package dev.verbena.verbs.queue;
