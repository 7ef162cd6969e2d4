package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.support.Checks;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of a queue pair. Immutable: each {@code with} method returns a changed copy. C name:
 * {@code ibv_qp_init_attr}.
 */
public final class QueuePairOptions {
    private static final QueuePairOptions DEFAULTS = new QueuePairOptions();

    private int sendDepth = 64;
    private int receiveDepth = 64;
    private int gatherEntries = 1;
    private int scatterEntries = 1;
    private int inlineBytes;
    private int outboundReadDepth = 16;
    private int inboundReadDepth = 16;
    private @Nullable SharedReceiveQueue sharedReceiveQueue;
    private Retries retries = Retries.defaults();
    private OptionalInt queueKey = OptionalInt.empty();

    private QueuePairOptions() {}

    public static QueuePairOptions defaults() {
        return DEFAULTS;
    }

    /** The requests that the send queue holds, 64 by default. */
    public QueuePairOptions withSendDepth(int depth) {
        return with(copy -> copy.sendDepth = Checks.atLeast("depth", depth, 1));
    }

    /** The receives that the receive queue holds, 64 by default. */
    public QueuePairOptions withReceiveDepth(int depth) {
        return with(copy -> copy.receiveDepth = Checks.atLeast("depth", depth, 0));
    }

    /** The local buffers that one Send, Write or Read may name, 1 by default. */
    public QueuePairOptions withGatherEntries(int entries) {
        return with(copy -> copy.gatherEntries = Checks.atLeast("entries", entries, 1));
    }

    /** The buffers that one receive may name, 1 by default. */
    public QueuePairOptions withScatterEntries(int entries) {
        return with(copy -> copy.scatterEntries = Checks.atLeast("entries", entries, 1));
    }

    /** The bytes that an {@linkplain SendBatch#inline inline} request may hold, 0 by default. */
    public QueuePairOptions withInlineBytes(int bytes) {
        return with(copy -> copy.inlineBytes = Checks.atLeast("bytes", bytes, 0));
    }

    /**
     * How many Reads may be in flight toward the peer, and from it; 16 and 16 by default. Connecting lowers them to
     * what the peer agrees to. Further Reads wait in the send queue. C names: {@code initiator_depth} (ORD) and
     * {@code responder_resources} (IRD).
     */
    public QueuePairOptions withReadDepths(int outbound, int inbound) {
        return with(copy -> {
            copy.outboundReadDepth = Checks.atLeast("outbound", outbound, 0);
            copy.inboundReadDepth = Checks.atLeast("inbound", inbound, 0);
        });
    }

    /** Takes receives from a shared queue, in place of a receive queue of its own. */
    public QueuePairOptions withSharedReceiveQueue(SharedReceiveQueue queue) {
        return with(copy -> copy.sharedReceiveQueue = requireNonNull(queue, "queue"));
    }

    /** How to retry, on a device with {@link Capability#RETRIES}. Others ignore it. */
    public QueuePairOptions withRetries(Retries retries) {
        return with(copy -> copy.retries = requireNonNull(retries, "retries"));
    }

    /**
     * Makes a queue pair for unreliable datagrams, which is ready to send at once and receives datagrams with this
     * Q_Key. Each Send gives its destination with {@link SendBatch#to}. A receive buffer starts with the GRH, whose
     * {@link QueuePair#DATAGRAM_HEADER_BYTES} count in the completion's length, and which
     * {@link Completions#sourcePortAddress} reads. C name: {@code IBV_QPT_UD}.
     *
     * @see Capability#DATAGRAMS
     */
    public QueuePairOptions withDatagrams(int queueKey) {
        return with(copy -> copy.queueKey = OptionalInt.of(queueKey));
    }

    public Retries retries() {
        return retries;
    }

    /** The Q_Key, if the queue pair is for datagrams. */
    public OptionalInt queueKey() {
        return queueKey;
    }

    public int sendDepth() {
        return sendDepth;
    }

    public int receiveDepth() {
        return receiveDepth;
    }

    public int gatherEntries() {
        return gatherEntries;
    }

    public int scatterEntries() {
        return scatterEntries;
    }

    public int inlineBytes() {
        return inlineBytes;
    }

    public int outboundReadDepth() {
        return outboundReadDepth;
    }

    public int inboundReadDepth() {
        return inboundReadDepth;
    }

    public Optional<SharedReceiveQueue> sharedReceiveQueue() {
        return Optional.ofNullable(sharedReceiveQueue);
    }

    void checkAgainst(ProtectionDomain domain) {
        DeviceInfo info = domain.device().info();
        if (queueKey.isPresent()) {
            info.require(Capability.DATAGRAMS);
        }
        Checks.between("sendDepth", sendDepth, 1, info.limit(Limit.SEND_DEPTH));
        Checks.between("receiveDepth", receiveDepth, 0, info.limit(Limit.QUEUE_DEPTH));
        Checks.between("gatherEntries", gatherEntries, 1, info.limit(Limit.GATHER_ENTRIES));
        Checks.between("scatterEntries", scatterEntries, 1, info.limit(Limit.LIST_ENTRIES));
        Checks.between("inlineBytes", inlineBytes, 0, info.limit(Limit.INLINE_BYTES));
        Checks.between("outboundReadDepth", outboundReadDepth, 0, info.limit(Limit.READ_DEPTH));
        Checks.between("inboundReadDepth", inboundReadDepth, 0, info.limit(Limit.READ_DEPTH));
        if (sharedReceiveQueue != null && !sharedReceiveQueue.domain().equals(domain)) {
            throw new IllegalArgumentException("sharedReceiveQueue belongs to another protection domain");
        }
    }

    private QueuePairOptions with(Consumer<QueuePairOptions> change) {
        QueuePairOptions copy = new QueuePairOptions();
        copy.sendDepth = sendDepth;
        copy.receiveDepth = receiveDepth;
        copy.gatherEntries = gatherEntries;
        copy.scatterEntries = scatterEntries;
        copy.inlineBytes = inlineBytes;
        copy.outboundReadDepth = outboundReadDepth;
        copy.inboundReadDepth = inboundReadDepth;
        copy.sharedReceiveQueue = sharedReceiveQueue;
        copy.retries = retries;
        copy.queueKey = queueKey;
        change.accept(copy);
        return copy;
    }
}
