package dev.verbena.soft.roce.rc;

import dev.verbena.soft.roce.wire.AddressVector;

/** The attributes of an RC queue pair that were agreed with its peer. */
public record RcAttributes(
        AddressVector peer,
        int remoteQueuePair,
        int mtu,
        int receivePsn,
        int outboundReadDepth,
        int inboundReadDepth) {}
