package dev.verbena.ibverbs.device;

import dev.verbena.verbs.Transport;

/** What {@code ibv_query_port} reports of one port. */
public record PortAttributes(
        int number,
        int activeMtu,
        int lid,
        int gidTableLength,
        int pkeyTableLength,
        boolean grhRequired,
        long maxMessageBytes,
        Transport transport) {}
