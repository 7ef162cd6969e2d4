package dev.verbena.srp.client.settings;

/** The initiator's fixed limits. A target may set lower ones. */
public final class InitiatorLimits {
    /** The most data that one command moves. */
    public static final int MAX_TRANSFER_BYTES = 8 << 20;

    private InitiatorLimits() {}
}
