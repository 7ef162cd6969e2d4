/**
 * The formats of RoCEv2 packets, management datagrams and CM messages, and the ICRC. Nothing here has a timer or the
 * state of a connection.
 */
package dev.verbena.soft.roce.wire;
