package dev.verbena.soft.roce.wire;

import dev.verbena.verbs.Retries;
import dev.verbena.verbs.support.InfinibandCodes;

/**
 * The fields of a REQ that the Java API does not let a program choose freely, or does not read. A REP has only the last three.
 *
 * @param ackTimeout the code of the local ACK timeout
 */
public record CmOptions(
        int ackTimeout, int trafficClass, int retryCount, int rnrRetryCount, boolean flowControl, boolean srq) {
    public static CmOptions of(Retries retries) {
        return new CmOptions(
                InfinibandCodes.timeoutCode(retries.ackTimeout()),
                0,
                retries.timeouts(),
                retries.notReady(),
                false,
                false);
    }

    /** With this traffic class, unless it has one. Linux's passive side gives its queue pair the class in the REQ. */
    public CmOptions orTrafficClass(int otherwise) {
        return trafficClass != 0
                ? this
                : new CmOptions(ackTimeout, otherwise, retryCount, rnrRetryCount, flowControl, srq);
    }
}
