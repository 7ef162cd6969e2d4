package dev.verbena.sdp.protocol;

import java.time.Duration;

/**
 * The socket options that affect a stream.
 *
 * @param advertBytes the smallest write that is advertised by SrcAvail, and not sent as Data
 * @param closeTimeout how long a closed socket waits for a peer that reads nothing, or sends no DisConn
 */
public record StreamSettings(
        int sendBytes, int receiveBytes, int advertBytes, boolean keepAlive, Duration closeTimeout) {}
