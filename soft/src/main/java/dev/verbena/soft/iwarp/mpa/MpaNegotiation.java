package dev.verbena.soft.iwarp.mpa;

import dev.verbena.soft.engine.SoftDevice;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.mpa.MpaFrame.Enhancement;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.TerminateCode;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** Negotiates the MPA revision, CRCs, IRD, ORD and the RTR message (RFC 5044 §7.1, RFC 6581 §9). */
public final class MpaNegotiation {
    private MpaNegotiation() {}

    public static MpaFrame request(DeviceOptions device, QueuePairOptions ours, byte[] privateData) {
        Enhancement enhancement = device.mpaRevision() == 1
                ? null
                : new Enhancement(
                        ours.inboundReadDepth(), ours.outboundReadDepth(), true, EnumSet.allOf(RtrType.class));
        return new MpaFrame(false, false, device.crc(), false, device.mpaRevision(), enhancement, privateData);
    }

    /** Why a request or reply cannot be worked with, as the end of a sentence that begins with "It". */
    public static Optional<String> incompatibility(MpaFrame theirs) {
        if (theirs.revision() < 1 || theirs.revision() > 2) {
            return Optional.of("speaks MPA revision " + theirs.revision() + ", and only 1 and 2 are supported");
        }
        return theirs.markers() ? Optional.of("asks for MPA markers, which are not supported") : Optional.empty();
    }

    /**
     * Linux's irdma_parse_mpa negotiates before it looks at the reject flag, and drops the private data if that fails.
     * So a rejection echoes the RTR messages that were offered, with the IRD that a Read among them needs.
     */
    public static MpaFrame rejection(MpaFrame request, byte[] privateData) {
        Enhancement asked = request.enhancement();
        Enhancement echo = asked == null
                ? null
                : new Enhancement(asked.rtr().contains(RtrType.READ) ? 1 : 0, 0, asked.peerToPeer(), asked.rtr());
        return new MpaFrame(true, false, request.crc(), true, Math.clamp(request.revision(), 1, 2), echo, privateData);
    }

    public static MpaFrame acceptance(
            MpaFrame request, DeviceOptions device, QueuePairOptions ours, byte[] privateData) {
        Enhancement asked = request.enhancement();
        Enhancement answer = null;
        if (asked != null) {
            int inbound = offer(ours.inboundReadDepth(), asked.outboundReadDepth());
            Set<RtrType> rtr = asked.peerToPeer() ? chooseRtr(asked.rtr(), inbound) : Set.of();
            answer = new Enhancement(
                    rtr.equals(Set.of(RtrType.READ)) ? Math.max(1, inbound) : inbound,
                    offer(ours.outboundReadDepth(), asked.inboundReadDepth()),
                    asked.peerToPeer(),
                    rtr);
        }
        return new MpaFrame(true, false, request.crc() || device.crc(), false, request.revision(), answer, privateData);
    }

    /**
     * A Send is chosen last and alone, because nothing on the wire tells it from an application's empty Send. With an IRD
     * of 0 a Read is left out if possible: irdma_negotiate_mpa_v2_ird_ord refuses the two together.
     */
    private static Set<RtrType> chooseRtr(Set<RtrType> offered, int inboundReadDepth) {
        if (inboundReadDepth == 0 && offered.contains(RtrType.WRITE)) {
            return Set.of(RtrType.WRITE);
        }
        Set<RtrType> chosen = EnumSet.of(RtrType.WRITE, RtrType.READ);
        chosen.retainAll(offered);
        return !chosen.isEmpty() ? chosen : offered.isEmpty() ? Set.of(RtrType.WRITE) : offered;
    }

    private static int offer(int ours, int theirs) {
        return theirs == Enhancement.NOT_NEGOTIATED ? theirs : Math.min(ours, theirs);
    }

    private static int settle(int ours, int said) {
        return said == Enhancement.NOT_NEGOTIATED ? ours : said;
    }

    public static MpaParameters responderParameters(MpaFrame reply, QueuePairOptions ours) {
        Enhancement said = reply.enhancement();
        if (said == null) {
            return new MpaParameters(
                    false, reply.crc(), ours.outboundReadDepth(), ours.inboundReadDepth(), null, false);
        }
        return new MpaParameters(
                false,
                reply.crc(),
                settle(ours.outboundReadDepth(), said.outboundReadDepth()),
                settle(ours.inboundReadDepth(), said.inboundReadDepth()),
                said.rtr().contains(RtrType.SEND) ? RtrType.SEND : null,
                false);
    }

    public static MpaParameters initiatorParameters(
            MpaFrame request, MpaFrame reply, QueuePairOptions ours, String summary) throws TerminateException {
        boolean crc = request.crc() || reply.crc();
        Enhancement said = request.enhancement() == null ? null : reply.enhancement();
        if (said == null) {
            return new MpaParameters(true, crc, ours.outboundReadDepth(), ours.inboundReadDepth(), null, true);
        }
        int inbound = settle(ours.inboundReadDepth(), said.outboundReadDepth());
        if (inbound > SoftDevice.MAX_READ_DEPTH) {
            String fact =
                    "It wants " + inbound + " Reads in flight, and the most is " + SoftDevice.MAX_READ_DEPTH + ".";
            throw new TerminateException(
                    TerminateCode.INSUFFICIENT_IRD, Fault.of(Cause.INCOMPATIBLE_PEER, summary, fact));
        }
        RtrType rtr =
                said.peerToPeer() ? said.rtr().stream().sorted().findFirst().orElse(null) : null;
        if (said.peerToPeer() && rtr == null) {
            String fact = "It agreed to a ready-to-receive message, but named no kind.";
            throw new TerminateException(
                    TerminateCode.NO_MATCHING_RTR, Fault.of(Cause.INCOMPATIBLE_PEER, summary, fact));
        }
        int outbound = Math.min(ours.outboundReadDepth(), said.inboundReadDepth());
        // siw names one kind of ready-to-receive message, however many it is offered.
        return new MpaParameters(true, crc, outbound, inbound, rtr, said.rtr().size() < 2);
    }
}
