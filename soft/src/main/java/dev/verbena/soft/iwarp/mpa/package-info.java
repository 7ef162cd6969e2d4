/**
 * MPA request and reply frames, and the rules for negotiating with them (RFC 5044 §7, RFC 6581). FPDU framing is in
 * {@code ddp}, since one pass handles it together with the DDP header.
 */
package dev.verbena.soft.iwarp.mpa;
