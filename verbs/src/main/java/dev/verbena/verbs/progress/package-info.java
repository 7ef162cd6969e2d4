/**
 * The progress model: who polls a completion queue, how long a waiting thread spins, and how it sleeps and is woken.
 * Every layer waits through these classes, on every provider.
 */
package dev.verbena.verbs.progress;
