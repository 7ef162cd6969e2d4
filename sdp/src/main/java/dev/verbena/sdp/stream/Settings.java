package dev.verbena.sdp.stream;

import java.time.Duration;

/**
 * What a socket's options ask of its stream.
 *
 * @param advertBytes the least that is offered for the peer to read, in place of being sent
 * @param closeTimeout how long a closed socket waits for a peer that takes nothing, or does not close its own half
 */
public record Settings(int sendBytes, int receiveBytes, int advertBytes, boolean keepAlive, Duration closeTimeout) {}
