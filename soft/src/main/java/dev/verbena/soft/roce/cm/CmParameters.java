package dev.verbena.soft.roce.cm;

import dev.verbena.soft.roce.wire.CmOptions;

/** What one end says of itself in a REQ or a REP. Its responder resources answer the other end's initiator depth. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
public record CmParameters(
        int queuePair, int responderResources, int initiatorDepth, CmOptions options, byte[] privateData) {
    public CmParameters withPrivateData(byte[] other) {
        return new CmParameters(queuePair, responderResources, initiatorDepth, options, other);
    }
}
