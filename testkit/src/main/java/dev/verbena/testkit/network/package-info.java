/**
 * The in-memory network that a fabric's devices run on, with real threads and real time. It implements the software
 * providers' {@code Network} and {@code ProgressGroup}, and applies packet faults.
 */
package dev.verbena.testkit.network;
