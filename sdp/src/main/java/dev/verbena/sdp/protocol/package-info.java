/**
 * The SDP state machine of an established connection, with its buffers and verbs resources. Nothing here waits, takes
 * a lock or starts a thread: the {@code stream} package calls it under the socket's lock.
 */
package dev.verbena.sdp.protocol;
