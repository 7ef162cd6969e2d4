package dev.verbena.soft.ib;

/** {@code struct ib_qp_cap}. {@code maxSendWr} must be as many requests as the send ring can hold. */
public record IbQpCap(int maxSendWr, int maxRecvWr, int maxSendSge, int maxRecvSge, int maxInlineData) {}
