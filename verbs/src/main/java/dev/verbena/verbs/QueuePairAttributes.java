package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.support.Checks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The attributes that a queue pair needs to {@linkplain QueuePair#modify connect manually}. The rest comes from its
 * {@link QueuePairOptions}. Immutable: each {@code with} method returns a changed copy. C name: {@code ibv_qp_attr}.
 */
public final class QueuePairAttributes {
    private static final QueuePairAttributes NONE = new QueuePairAttributes();
    private static final int MAX_24_BITS = 0xFF_FFFF;
    private static final int UNSET = -1;

    private @Nullable PortAddress remotePort;
    private int remoteQueuePair = UNSET;
    private int receiveSequence = UNSET;
    private int sendSequence = UNSET;
    private int pathMtu = UNSET;

    private QueuePairAttributes() {}

    public static QueuePairAttributes none() {
        return NONE;
    }

    /** The peer's {@link Device#portAddress}. C name: {@code ah_attr}. */
    public QueuePairAttributes withRemotePort(PortAddress port) {
        return with(copy -> copy.remotePort = requireNonNull(port, "port"));
    }

    /** The peer's {@link QueuePair#number}. C name: {@code dest_qp_num}. */
    public QueuePairAttributes withRemoteQueuePair(int number) {
        return with(copy -> copy.remoteQueuePair = Checks.between("number", number, 0, MAX_24_BITS));
    }

    /** The packet sequence number that the peer will send first. C name: {@code rq_psn}. */
    public QueuePairAttributes withReceiveSequence(int sequence) {
        return with(copy -> copy.receiveSequence = Checks.between("sequence", sequence, 0, MAX_24_BITS));
    }

    /** The packet sequence number to send first. C name: {@code sq_psn}. */
    public QueuePairAttributes withSendSequence(int sequence) {
        return with(copy -> copy.sendSequence = Checks.between("sequence", sequence, 0, MAX_24_BITS));
    }

    /** The payload of a packet, the same at both ends: a power of two from 256 to 4,096. By default, the port's. */
    public QueuePairAttributes withPathMtu(int bytes) {
        if (Integer.bitCount(Checks.between("bytes", bytes, 256, 4096)) != 1) {
            throw new IllegalArgumentException("bytes is " + bytes + ", but must be a power of two");
        }
        return with(copy -> copy.pathMtu = bytes);
    }

    public Optional<PortAddress> remotePort() {
        return Optional.ofNullable(remotePort);
    }

    public OptionalInt remoteQueuePair() {
        return optional(remoteQueuePair);
    }

    public OptionalInt receiveSequence() {
        return optional(receiveSequence);
    }

    public OptionalInt sendSequence() {
        return optional(sendSequence);
    }

    public OptionalInt pathMtu() {
        return optional(pathMtu);
    }

    /** Throws unless the state transition is legal and all its required attributes are set. */
    void checkTransition(QueuePair.State from, QueuePair.State to) {
        List<String> missing = new ArrayList<>();
        QueuePair.State before;
        switch (to) {
            case READY_TO_RECEIVE -> {
                before = QueuePair.State.INIT;
                need(missing, remotePort != null, "remotePort (IBV_QP_AV)");
                need(missing, remoteQueuePair != UNSET, "remoteQueuePair (IBV_QP_DEST_QPN)");
                need(missing, receiveSequence != UNSET, "receiveSequence (IBV_QP_RQ_PSN)");
            }
            case READY_TO_SEND -> {
                before = QueuePair.State.READY_TO_RECEIVE;
                need(missing, sendSequence != UNSET, "sendSequence (IBV_QP_SQ_PSN)");
            }
            default ->
                throw new IllegalArgumentException(
                        "state is " + to + ", but must be READY_TO_RECEIVE or READY_TO_SEND");
        }
        if (from != before) {
            throw new IllegalStateException(
                    "The queue pair is in state " + from + ", but " + to + " is reached only from " + before);
        }
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException("Moving to " + to + " needs " + String.join(", ", missing));
        }
    }

    private static void need(List<String> missing, boolean given, String name) {
        if (!given) {
            missing.add(name);
        }
    }

    private static OptionalInt optional(int value) {
        return value == UNSET ? OptionalInt.empty() : OptionalInt.of(value);
    }

    private QueuePairAttributes with(Consumer<QueuePairAttributes> change) {
        QueuePairAttributes copy = new QueuePairAttributes();
        copy.remotePort = remotePort;
        copy.remoteQueuePair = remoteQueuePair;
        copy.receiveSequence = receiveSequence;
        copy.sendSequence = sendSequence;
        copy.pathMtu = pathMtu;
        change.accept(copy);
        return copy;
    }
}
