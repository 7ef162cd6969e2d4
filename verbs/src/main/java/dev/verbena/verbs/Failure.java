package dev.verbena.verbs;

import java.io.Serial;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Why something failed: the cause, what is known, and what to check. Immutable. {@link #toString} is the full report:
 *
 * <pre>
 * RDMA write 17 to 192.0.2.7:7471 failed: REM_ACCESS_ERR [bad-remote-buffer]
 *   It covered 64 bytes at 0x7f3a10000ff0 under key 0x5a01c3. The peer answered "base or bounds violation".
 *   31 later requests were flushed because of it.
 *   Check the length that the peer advertised, and that it has not closed the region.
 * </pre>
 */
public final class Failure implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private final Cause cause;
    private final String summary;
    private final String[] facts;
    private final String advice;
    private final @Nullable Status status;
    private final long flushed;
    private final int vendorError;
    private final boolean requestFlushed;

    private Failure(
            Cause cause,
            String summary,
            String[] facts,
            String advice,
            @Nullable Status status,
            long flushed,
            int vendorError,
            boolean requestFlushed) {
        this.requestFlushed = requestFlushed;
        this.vendorError = vendorError;
        this.cause = cause;
        this.summary = summary;
        this.facts = facts;
        this.advice = advice;
        this.status = status;
        this.flushed = flushed;
    }

    /** A failure with a summary that has no full stop, and facts that are whole sentences. */
    public static Failure of(Cause cause, String summary, String... facts) {
        return new Failure(cause, summary, facts.clone(), cause.advice(), null, 0, 0, false);
    }

    public Failure withStatus(Status status) {
        return new Failure(cause, summary, facts, advice, status, flushed, vendorError, requestFlushed);
    }

    /** With advice that fits better than the cause's own. */
    public Failure withAdvice(String advice) {
        return new Failure(cause, summary, facts, advice, status, flushed, vendorError, requestFlushed);
    }

    public Failure withFlushed(long flushed) {
        return new Failure(cause, summary, facts, advice, status, flushed, vendorError, requestFlushed);
    }

    public Failure withVendorError(int vendorError) {
        return new Failure(cause, summary, facts, advice, status, flushed, vendorError, requestFlushed);
    }

    /** The same failure, as a request that it flushed reports it. */
    Failure asFlushed() {
        return new Failure(cause, summary, facts, advice, status, flushed, vendorError, true);
    }

    /** As {@link #asFlushed()}, with a summary that says so first. */
    Failure asFlushed(String request) {
        String both = request + " was flushed after an earlier failure. " + summary;
        return new Failure(cause, both, facts, advice, status, flushed, vendorError, true);
    }

    /**
     * Whether the request that reports this failure was only flushed, because its connection had failed or ended. The
     * rest of the failure then describes the connection's first fault. It is false for the request at fault, and for a
     * failure that belongs to no request. Without {@link Capability#DETAILED_FAILURES}, or for a Send or Write that had
     * already completed on iWARP, no request may be found at fault. C name: {@code IBV_WC_WR_FLUSH_ERR}.
     */
    public boolean wasFlushed() {
        return requestFlushed;
    }

    /** The adapter's own code for the fault, or 0. C name: {@code vendor_err}. */
    public int vendorError() {
        return vendorError;
    }

    public Cause cause() {
        return cause;
    }

    /** What failed. */
    public String summary() {
        return summary;
    }

    /** What is known for certain. */
    public List<String> facts() {
        return List.of(facts);
    }

    /** What to check. Unlike the facts, this is a guess. */
    public String advice() {
        return advice;
    }

    /**
     * The status of the work request that caused the failure, if one did. On iWARP a Send or Write can complete with
     * success before the peer refuses it, and its status then shows only here.
     */
    public Optional<Status> status() {
        return Optional.ofNullable(status);
    }

    /** How many requests had been flushed because of this failure when it was read. See also {@link #wasFlushed}. */
    public long flushed() {
        return flushed;
    }

    public RdmaException toException() {
        return new RdmaException(this);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(summary);
        if (status != null) {
            text.append(": ").append(status);
        }
        if (vendorError != 0) {
            text.append(", vendor_err 0x").append(Integer.toHexString(vendorError));
        }
        text.append(" [").append(cause.id()).append(']');
        if (facts.length > 0) {
            text.append("\n  ").append(String.join(" ", facts));
        }
        if (flushed > 0) {
            text.append("\n  ")
                    .append(flushed)
                    .append(flushed == 1 ? " later request was" : " later requests were")
                    .append(" flushed because of it.");
        }
        return text.append("\n  ").append(advice).toString();
    }
}
