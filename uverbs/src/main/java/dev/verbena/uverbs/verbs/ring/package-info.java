/**
 * The work queues and completion queues that rxe's provider shares with the kernel. The program can change any byte of
 * them at any time. So sizes and our own indices are kept on the heap, and each value is read once and then checked.
 */
package dev.verbena.uverbs.verbs.ring;
