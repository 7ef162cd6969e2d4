/**
 * What a transport needs from a network, as interfaces: streams, listening ports and datagram ports that never block.
 * The implementations are in {@code io}, the test kit and the simulation.
 */
package dev.verbena.soft.net;
