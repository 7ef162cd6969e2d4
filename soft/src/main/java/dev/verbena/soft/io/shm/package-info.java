/**
 * The network of the {@code shm} provider: byte streams between the processes of one user on one host. Data crosses a
 * pair of rings in a shared mapping. A Unix socket carries the set-up, the doorbells and the end of the stream.
 */
package dev.verbena.soft.io.shm;
