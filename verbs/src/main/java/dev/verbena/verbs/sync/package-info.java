/**
 * Locks and waits for the data path. They allocate nothing for a platform thread, and they never make one thread wait
 * for a virtual thread that has no carrier. Monitors and the JDK's locks do not give the second guarantee: they wake one
 * successor, and if that is a virtual thread while every carrier is busy, all the other waiters stay blocked.
 */
package dev.verbena.verbs.sync;
