/**
 * SDP's message formats, sequence numbers and credit rules (InfiniBand Annex A4). Nothing here uses a queue pair.
 */
package dev.verbena.sdp.wire;
