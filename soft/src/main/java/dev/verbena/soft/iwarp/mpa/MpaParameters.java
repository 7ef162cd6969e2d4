package dev.verbena.soft.iwarp.mpa;

import org.jspecify.annotations.Nullable;

/**
 * The result of MPA negotiation.
 *
 * @param initiator whether this end sent the MPA request
 *
 * @param rtr the ready-to-receive message that the initiator sends first, if one was agreed and this end needs to know
 *
 * @param peerMayMissFirstFrame whether the peer may be Linux's siw, which can overlook an FPDU that comes right after
 * its reply
 */
public record MpaParameters(
        boolean initiator,
        boolean crc,
        int outboundReadDepth,
        int inboundReadDepth,
        @Nullable RtrType rtr,
        boolean peerMayMissFirstFrame) {}
