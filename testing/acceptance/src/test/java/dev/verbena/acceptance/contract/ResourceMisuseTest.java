package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResourceMisuseTest extends Contract {
    private Device device;

    @BeforeEach
    void open() throws Exception {
        device = fabric.client();
    }

    @Test
    void onlyLiveSharedNativeMemoryCanBeRegistered() throws Exception {
        MemorySegment shared = device.allocate(8).memory();
        MemorySegment freed;
        try (Arena confined = Arena.ofConfined();
                Arena gone = Arena.ofShared()) {
            assertRefused("confined", () -> device.register(confined.allocate(8)));
            freed = gone.allocate(8);
        }

        assertRefused("freed", () -> device.register(freed));
        assertRefused("heap", () -> device.register(MemorySegment.ofArray(new byte[8])));
        assertRefused("read-only", () -> device.register(shared.asReadOnly(), REMOTE_WRITE));
    }

    @Test
    void numbersOutOfRangeAreNamed() throws Exception {
        int tooMany = fabric.limit(Limit.COMPLETIONS) + 1;

        assertRefused("length", () -> device.allocate(-1));
        assertRefused("capacity", () -> device.createCompletionQueue(0));
        assertRefused("capacity", () -> device.createCompletionQueue(tooMany));
        assertRefused("group", () -> device.createCompletionQueue(1, 1));
        assertRefused("port", () -> device.listen(65_536));
        assertRefused("backlog", () -> device.listen(0, 0));
        assertRefused("timeout", () -> device.pollEvent(Duration.ofSeconds(-1)));
        assertRefused(
                "timeout", () -> device.createCompletionQueue(1).await(new Completions(1), Duration.ofSeconds(-1)));
    }

    @Test
    void aQueuePairBeyondTheDevicesLimitsIsRefused() throws Exception {
        QueuePairOptions options = QueuePairOptions.defaults();

        assertRefused("sendDepth", options.withSendDepth(fabric.limit(Limit.SEND_DEPTH) + 1));
        assertRefused("receiveDepth", options.withReceiveDepth(fabric.limit(Limit.QUEUE_DEPTH) + 1));
        assertRefused("gatherEntries", options.withGatherEntries(fabric.limit(Limit.GATHER_ENTRIES) + 1));
        assertRefused("scatterEntries", options.withScatterEntries(fabric.limit(Limit.LIST_ENTRIES) + 1));
        assertRefused("inlineBytes", options.withInlineBytes(fabric.limit(Limit.INLINE_BYTES) + 1));
        assertRefused("outboundReadDepth", options.withReadDepths(fabric.limit(Limit.READ_DEPTH) + 1, 1));
        assertRefused("inboundReadDepth", options.withReadDepths(1, fabric.limit(Limit.READ_DEPTH) + 1));
    }

    @Test
    void resourcesOfTwoDevicesDoNotMix() throws Exception {
        CompletionQueue foreign = fabric.server().createCompletionQueue(1);
        ConnectionOptions foreignDomain =
                Fabric.patient().withDomain(fabric.server().domain());
        QueuePair caller = End.on(device).queuePair();
        caller.beginConnect(fabric.listener().address(), NO_DATA, PATIENCE);
        ConnectionRequest request = fabric.listener().take(PATIENCE);

        assertRefused("another device", () -> device.domain().createQueuePair(foreign));
        assertRefused("another device", () -> device.connect(fabric.listener().address(), foreignDomain));
        assertRefused("another device", () -> request.accept(End.on(device).queuePair(), NO_DATA));
    }

    @Test
    void aMisusedConnectOrAnswerCanBeTriedAgain() throws Exception {
        Pair pair = new Pair(End.on(device), End.on(fabric.server()));
        QueuePair caller = pair.client().queuePair();
        QueuePair callee = pair.server().queuePair();
        InetSocketAddress address = fabric.listener().address();

        assertRefused("privateData", () -> caller.connect(address, tooLong(Limit.CONNECT_DATA_BYTES), PATIENCE));
        assertRefused("port", () -> caller.connect(new InetSocketAddress(address.getAddress(), 0), NO_DATA, PATIENCE));
        assertThat(failureOf(() -> caller.connect(
                                InetSocketAddress.createUnresolved("nowhere.invalid", 1), NO_DATA, PATIENCE))
                        .cause())
                .isEqualTo(Cause.BAD_ADDRESS_CONFIG);
        assertThatIllegalStateException().isThrownBy(caller::finishConnect).withMessageContaining("beginConnect");
        caller.beginConnect(address, NO_DATA, PATIENCE);
        ConnectionRequest request = fabric.listener().take(PATIENCE);
        assertRefused("privateData", () -> request.accept(callee, tooLong(Limit.ACCEPT_DATA_BYTES)));
        assertRefused("privateData", () -> request.reject(tooLong(Limit.REJECT_DATA_BYTES)));

        request.accept(callee, NO_DATA);
        caller.finishConnect();
        pair.assertWorks();
    }

    @Test
    void aQueuePairConnectsOnceAndARequestIsAnsweredOnce() throws Exception {
        Pair used = fabric.pair();
        InetSocketAddress address = fabric.listener().address();
        End.on(device).queuePair().beginConnect(address, NO_DATA, PATIENCE);
        ConnectionRequest request = fabric.listener().take(PATIENCE);

        assertThatIllegalStateException()
                .isThrownBy(() -> used.client().queuePair().connect(address, NO_DATA, PATIENCE))
                .withMessageContaining("READY_TO_SEND");
        assertThatIllegalStateException()
                .isThrownBy(() -> request.accept(used.server().queuePair(), NO_DATA))
                .withMessageContaining("READY_TO_SEND");
        request.reject(NO_DATA);
        assertThatIllegalStateException().isThrownBy(request::accept).withMessageContaining("already been answered");
        assertThatIllegalStateException()
                .isThrownBy(() -> request.reject(NO_DATA))
                .withMessageContaining("already been answered");
        used.assertWorks();
    }

    private byte[] tooLong(Limit limit) throws RdmaException {
        return new byte[fabric.limit(limit) + 1];
    }

    private void assertRefused(String word, QueuePairOptions options) throws RdmaException {
        CompletionQueue queue = device.createCompletionQueue(1);
        assertRefused(word, () -> device.domain().createQueuePair(queue, options));
    }

    private static void assertRefused(String word, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(word);
    }
}
