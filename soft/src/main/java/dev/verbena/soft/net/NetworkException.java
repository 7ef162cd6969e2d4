package dev.verbena.soft.net;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Failures;
import java.io.IOException;
import java.io.Serial;
import java.net.BindException;
import java.net.ConnectException;
import java.util.function.Function;

/**
 * A socket call failed, and the network has worked out why. Any other {@link IOException} from a network means what its
 * type says: a {@link ConnectException} is a refusal, and a {@link BindException} is a port that is in use.
 */
public final class NetworkException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Function<String, Failure> failure;

    /** Takes a function from the summary of what failed to the whole failure. */
    public NetworkException(IOException cause, Function<String, Failure> failure) {
        super(cause.getMessage(), cause);
        this.failure = failure;
    }

    /** The failure for any exception of a network's connect, listen or accept. */
    public static Failure toFailure(String summary, IOException error, Cause otherwise) {
        return switch (error) {
            case NetworkException known -> known.failure.apply(summary);
            case ConnectException _ ->
                Failure.of(Cause.CONNECTION_REJECTED, summary, "Nothing listens on that TCP port.")
                        .withAdvice(
                                "Check the address and the port, and the listener's log. If the listener is on an iWARP adapter,"
                                        + " iwpmd may have moved it to another TCP port: stop iwpmd on that host, and start the listener again.");
            case BindException _ -> Failure.of(Cause.ADDRESS_IN_USE, summary, Failures.systemSaid(error));
            default -> Failure.of(otherwise, summary, Failures.systemSaid(error));
        };
    }
}
