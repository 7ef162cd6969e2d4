/**
 * Moves DDP segments between a TCP stream and registered memory: the wire layouts, FPDU framing and CRCs, buffers, and
 * direct placement (RFC 5041, RFC 5044). What a segment means is decided by {@code rdmap}.
 */
package dev.verbena.soft.iwarp.ddp;
