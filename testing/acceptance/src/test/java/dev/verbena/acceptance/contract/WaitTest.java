package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every wait can be interrupted, and ends when what it waits on is closed. */
@ParameterizedClass
@EnumSource(Task.Kind.class)
class WaitTest extends Contract {
    // Longer than the test waits for the waiter, so that a missed wake-up cannot pass as a late one.
    private static final Duration LONG = PATIENCE.multipliedBy(2);

    enum Wait {
        COMPLETION,
        SOLICITED_COMPLETION,
        EVENT,
        CALLER,
        CONNECT,
        DISCONNECT,
        MESSAGE
    }

    /** A call that blocks, and the resource whose closing ends it. */
    private record Blocker(Callable<?> call, AutoCloseable resource) {}

    @Parameter
    Task.Kind kind;

    @ParameterizedTest
    @EnumSource
    void anInterruptEndsAWaitAndLeavesTheDeviceWorking(Wait wait) throws Exception {
        Pair bystander = fabric.pair();
        Task<?> waiter = fabric.start(kind, blocker(wait).call()).blocked();

        waiter.interrupt();

        assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
        bystander.assertWorks();
        fabric.pair().assertWorks();
    }

    @ParameterizedTest
    @EnumSource
    void closingWhatIsWaitedOnEndsTheWait(Wait wait) throws Exception {
        Blocker blocker = blocker(wait);
        Task<?> waiter = fabric.start(kind, blocker.call()).blocked();

        blocker.resource().close();

        assertEnded(wait, waiter);
    }

    @ParameterizedTest
    @EnumSource
    void closingTheDeviceEndsTheWait(Wait wait) throws Exception {
        Task<?> waiter = fabric.start(kind, blocker(wait).call()).blocked();

        fabric.client().close();

        assertEnded(wait, waiter);
    }

    @Test
    void thePeersLeavingEndsEveryWaitForAMessage() throws Exception {
        Link link = fabric.link();
        Task<?> first = fabric.start(kind, () -> link.client().receive(LONG));
        Task<?> second = fabric.start(kind, () -> link.client().receive(LONG)).blocked();

        link.server().close();

        assertEnded(Wait.MESSAGE, first);
        assertEnded(Wait.MESSAGE, second);
    }

    @Test
    void anInterruptedReceiveLeavesItsConnectionOpen() throws Exception {
        Link link = fabric.link();
        Task<?> waiter = fabric.start(kind, () -> link.server().receive(LONG)).blocked();

        waiter.interrupt();

        assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
        link.client().send(new byte[] {1});
        assertThat(link.server().receive()).containsExactly(1);
    }

    @Test
    void aThreadWithAnInterruptPendingConnectsPostsAndPollsWithoutHarm() throws Exception {
        Pair pair = new Pair(End.on(fabric.client()), End.on(fabric.server()));
        End client = pair.client();
        MemoryRegion far = pair.server().zeros(300_000, REMOTE_READ, REMOTE_WRITE);
        MemoryRegion source = client.random(300_000);
        MemoryRegion sink = client.zeros(300_000, READ_SINK);
        InetSocketAddress address = fabric.listener().address();
        Task<Boolean> interrupted = fabric.start(kind, () -> {
            Thread.currentThread().interrupt();
            client.queuePair().beginConnect(address, NO_DATA, PATIENCE);
            Task.until("it is connected", () -> client.queuePair().state() != QueuePair.State.CONNECTING);
            client.write(1, source, far.remote());
            client.read(2, far.remote(), sink);
            Completions cursor = new Completions(1);
            Task.until("the Read is done", () -> client.sends().poll(cursor) > 0 && cursor.next() && cursor.id() == 2);
            return Thread.currentThread().isInterrupted();
        });

        fabric.listener().take(PATIENCE).accept(pair.server().queuePair(), NO_DATA);

        assertThat(interrupted.result()).as("the interrupt is still pending").isTrue();
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(source));
        pair.assertWorks();
    }

    private static void assertEnded(Wait wait, Task<?> waiter) throws Exception {
        switch (wait) {
            case DISCONNECT -> assertThat(waiter.result()).isEqualTo(true);
            case CONNECT, MESSAGE ->
                assertThat(failureOf(waiter::result).cause()).isEqualTo(Cause.DISCONNECTED);
            default -> assertThat(failureOf(waiter::result).cause()).isEqualTo(Cause.CLOSED);
        }
    }

    /** Sets up a wait on the client's device. */
    private Blocker blocker(Wait wait) throws Exception {
        Device device = fabric.client();
        return switch (wait) {
            case COMPLETION -> {
                CompletionQueue queue = fabric.pair().client().receives();
                yield new Blocker(() -> queue.await(new Completions(1), LONG), queue);
            }
            case SOLICITED_COMPLETION -> {
                CompletionQueue queue = fabric.pair().client().receives();
                yield new Blocker(() -> queue.awaitSolicited(new Completions(1), LONG), queue);
            }
            case EVENT -> {
                Task.until("no event is left", () -> device.pollEvent(MOMENT).isEmpty());
                yield new Blocker(() -> device.pollEvent(LONG), device);
            }
            case CALLER -> {
                Listener listener = device.listen(0);
                yield new Blocker(listener::take, listener);
            }
            case CONNECT -> {
                QueuePair queuePair = End.on(device).queuePair();
                queuePair.beginConnect(fabric.server().listen(0).address(), NO_DATA, LONG);
                yield new Blocker(
                        () -> {
                            queuePair.finishConnect();
                            return null;
                        },
                        queuePair);
            }
            case DISCONNECT -> {
                QueuePair queuePair = fabric.pair().client().queuePair();
                yield new Blocker(() -> queuePair.awaitDisconnect(LONG), queuePair);
            }
            case MESSAGE -> {
                Connection connection = fabric.link().client();
                yield new Blocker(() -> connection.receive(LONG), connection);
            }
        };
    }
}
