package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.SharedReceiveQueue;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompletionChannelTest extends Contract {
    private final CompletionChannel channel = fabric.own(CompletionChannel.open());
    private final List<Object> seen = new ArrayList<>();

    /** Records the id of one completion each time that the queue is ready. */
    private CompletionChannel.Registration watch(CompletionQueue queue) {
        Completions cursor = new Completions(1);
        return channel.register(queue, () -> {
            queue.poll(cursor);
            while (cursor.next()) {
                seen.add(cursor.id());
            }
        });
    }

    private void awaitSeen(int count) throws Exception {
        while (seen.size() < count) {
            assertThat(channel.await(PATIENCE))
                    .as("actions run before the deadline, after %s", seen)
                    .isPositive();
        }
    }

    private static void deliver(Pair pair, long id) throws Exception {
        pair.server().receive(id, pair.server().zeros(8, Access.LOCAL_WRITE));
        pair.client().send(id, pair.client().random(8));
        pair.client().sent(id);
    }

    @Test
    void onlyTheQueueThatHasACompletionIsReady() throws Exception {
        Pair idle = fabric.pair();
        Pair busy = fabric.pair();
        channel.register(idle.server().receives(), () -> seen.add("idle"));
        watch(busy.server().receives());
        assertThat(channel.await(MOMENT)).isZero();

        deliver(busy, 7);

        awaitSeen(1);
        assertThat(channel.poll()).isZero();
        assertThat(seen).containsExactly(7L);
    }

    @Test
    void aCompletionWakesAThreadThatSleepsOnQueuesOfSeveralDevicesAndGroups() throws Exception {
        fabric.configure(options -> options.withProgressGroups(2));
        Pair pair = fabric.connect(
                End.on(fabric.client()), End.in(fabric.server().domain(), QueuePairOptions.defaults(), 1));
        watch(pair.client().receives());
        watch(pair.server().receives());

        for (Pair direction : List.of(pair, new Pair(/* client= */ pair.server(), /* server= */ pair.client()))) {
            Task<Integer> waiting =
                    fabric.start(() -> channel.await(PATIENCE.multipliedBy(2))).blocked();
            deliver(direction, seen.size());
            assertThat(waiting.result()).isOne();
        }
        assertThat(seen).containsExactly(0L, 1L);
    }

    @Test
    void aQueueStaysReadyUntilItIsEmptyAlsoForWhatCameBeforeItWasRegistered() throws Exception {
        Pair pair = fabric.pair();
        for (int id = 0; id < 3; id++) {
            deliver(pair, id);
        }

        watch(pair.server().receives());

        awaitSeen(3);
        assertThat(seen).containsExactly(0L, 1L, 2L);
        assertThat(channel.await(MOMENT)).isZero();
    }

    @Test
    void aChannelThatIsNotPolledKeepsNoActionOfAClosedRegistration() throws Exception {
        WeakReference<Object> state = registerAndClose(fabric.pair().server().receives());

        Task.until("the channel has dropped the action", () -> {
            System.gc();
            return state.refersTo(null);
        });
    }

    private WeakReference<Object> registerAndClose(CompletionQueue queue) {
        Object state = new Object();
        channel.register(queue, () -> seen.add(state)).close();
        return new WeakReference<>(state);
    }

    @Test
    void oneThreadConnectsAcceptsAndHearsOfTheDisconnect() throws Exception {
        End caller = End.on(fabric.client());
        End callee = End.on(fabric.server());
        Listener listener = fabric.listener();
        channel.register(
                listener, () -> listener.poll(Duration.ZERO).orElseThrow().accept(callee.queuePair(), NO_DATA));
        channel.register(
                caller.queuePair(),
                () -> seen.add(caller.queuePair().pollEvent().orElseThrow().kind()));

        caller.queuePair().beginConnect(listener.address(), NO_DATA, PATIENCE);
        awaitSeen(1);
        caller.queuePair().finishConnect();
        callee.queuePair().disconnect();
        awaitSeen(2);

        assertThat(seen).containsExactly(AsyncEvent.Kind.ESTABLISHED, AsyncEvent.Kind.DISCONNECTED);
        assertThat(channel.poll()).isZero();
    }

    @Test
    void aRejectedConnectMakesItsQueuePairReadyWithTheReason() throws Exception {
        QueuePair caller = End.on(fabric.client()).queuePair();
        Listener listener = fabric.listener();
        channel.register(listener, () -> listener.take().close());
        channel.register(caller, () -> {
            AsyncEvent event = caller.pollEvent().orElseThrow();
            seen.addAll(List.of(event.kind(), event.failure().orElseThrow().cause()));
        });

        caller.beginConnect(listener.address(), NO_DATA, PATIENCE);

        awaitSeen(2);
        assertThat(seen).containsExactly(AsyncEvent.Kind.CONNECT_ERROR, Cause.CONNECTION_REJECTED);
    }

    @Test
    void aSharedReceiveQueueIsReadyWhenItRunsLow() throws Exception {
        fabric.assume(Capability.SHARED_RECEIVE_QUEUE);
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(8, 1);
        Pair pair = fabric.connect(
                End.on(fabric.client()),
                End.on(fabric.server(), QueuePairOptions.defaults().withSharedReceiveQueue(shared)));
        MemoryRegion buffer = pair.server().zeros(16, Access.LOCAL_WRITE);
        assertThat(shared.postReceive(0, buffer, 0, 8) && shared.postReceive(1, buffer, 8, 8))
                .isTrue();
        shared.armLowWater(2);
        channel.register(shared, () -> seen.add(shared.pollEvent().orElseThrow().kind()));

        pair.client().send(1, pair.client().random(8));

        awaitSeen(1);
        assertThat(seen).containsExactly(AsyncEvent.Kind.SRQ_LIMIT_REACHED);
    }

    @ParameterizedTest
    @EnumSource
    void wakeUpEndsTheWaitThatIsUnderWayOrElseTheNextOne(Task.Kind kind) throws Exception {
        watch(End.on(fabric.client()).sends());
        Duration forever = ChronoUnit.FOREVER.getDuration();

        channel.wakeUp();
        assertThat(fabric.start(kind, () -> channel.await(forever)).result()).isZero();

        Task<Integer> waiting = fabric.start(kind, () -> channel.await(forever)).blocked();
        channel.wakeUp();
        assertThat(waiting.result()).isZero();
    }

    @Test
    void aPausedRegistrationMissesNothing() throws Exception {
        Pair pair = fabric.pair();
        CompletionChannel.Registration registration = watch(pair.server().receives());
        assertThat(channel.poll()).isZero();

        registration.pause();
        deliver(pair, 1);
        assertThat(channel.await(MOMENT)).isZero();

        Task<Integer> waiting =
                fabric.start(() -> channel.await(PATIENCE.multipliedBy(2))).blocked();
        registration.resume();
        assertThat(waiting.result()).isOne();
        assertThat(seen).containsExactly(1L);
    }

    @Test
    void aClosedRegistrationOrResourceIsNeverReady() throws Exception {
        Pair pair = fabric.pair();
        CompletionChannel.Registration registration = watch(pair.server().receives());
        channel.register(fabric.listener(), () -> seen.add("listener"));
        channel.register(pair.client().queuePair(), () -> seen.add("queue pair"));
        deliver(pair, 1);
        pair.client().awaitDelivery();

        registration.close();
        registration.resume();
        fabric.listener().close();
        pair.client().queuePair().close();

        assertThat(channel.await(MOMENT)).isZero();
        pair.server().received(1);
        assertThatIllegalStateException().isThrownBy(() -> channel.register(fabric.listener(), () -> {}));
    }

    @Test
    void anActionThatThrowsLosesNothing() throws Exception {
        Pair pair = fabric.pair();
        deliver(pair, 1);
        channel.register(pair.server().receives(), () -> {
            seen.add("tried");
            if (seen.size() == 1) {
                throw new ArithmeticException();
            }
        });

        assertThatThrownBy(() -> channel.await(PATIENCE)).isInstanceOf(ArithmeticException.class);

        assertThat(channel.poll()).isOne();
    }

    @Test
    void aQueueCanBeInAChannelAndBeAwaitedAtOnce() throws Exception {
        Pair pair = fabric.pair();
        channel.register(pair.server().receives(), () -> {});
        assertThat(channel.poll()).isZero();
        Task<Done> waiting =
                fabric.start(() -> Done.next(pair.server().receives())).blocked();

        deliver(pair, 1);

        assertThat(waiting.result().id()).isOne();
    }

    @Test
    void aWaitEndsOnAnInterruptOrWhenTheChannelCloses() throws Exception {
        Task<Integer> interrupted =
                fabric.start(() -> channel.await(PATIENCE.multipliedBy(2))).blocked();
        interrupted.interrupt();
        assertThatThrownBy(interrupted::result).isInstanceOf(InterruptedException.class);

        Task<Integer> waiting =
                fabric.start(() -> channel.await(PATIENCE.multipliedBy(2))).blocked();
        channel.close();

        assertThat(Fabric.failureOf(waiting::result).cause()).isEqualTo(Cause.CLOSED);
        assertThatIllegalStateException().isThrownBy(() -> channel.register(fabric.listener(), () -> {}));
    }

    @Test
    void anInterruptStopsALoopWhoseResourceIsAlwaysReady() throws Exception {
        channel.register(fabric.pair().client().queuePair(), () -> {});
        assertThat(channel.await(PATIENCE)).isOne();

        Task<Integer> loop = fabric.start(() -> {
            Thread.currentThread().interrupt();
            return channel.await(PATIENCE);
        });

        assertThatThrownBy(loop::result).isInstanceOf(InterruptedException.class);
        assertThat(channel.poll()).isOne();
    }

    @Test
    void theCompletionsOfAClosedQueuePairStillLeadToItsAttachment() throws Exception {
        End server = fabric.pair().server();
        server.queuePair().attach("state");
        server.receive(1, server.zeros(8, Access.LOCAL_WRITE));
        Completions cursor = new Completions(1);
        channel.register(server.receives(), () -> {
            server.receives().poll(cursor);
            while (cursor.next()) {
                seen.add(cursor.queuePair().attachment());
            }
        });

        server.queuePair().close();

        awaitSeen(1);
        assertThat(seen).containsExactly("state");
        assertThat(server.queuePair().pollEvent()).isEmpty();
    }

    @Test
    void anActionCannotPollItsOwnChannel() throws Exception {
        channel.register(fabric.pair().client().queuePair(), channel::poll);

        assertThatIllegalStateException()
                .isThrownBy(() -> channel.await(PATIENCE))
                .withMessageContaining("one call at a time");
    }

    @Test
    void anEventLoopEchoesForManyConnectionsAndLosesNoWakeUp() throws Exception {
        int rounds = Fabric.scaled(500);
        CompletionQueue queue = fabric.server().createCompletionQueue(64);
        List<Task<Integer>> clients = new ArrayList<>();
        for (int client = 0; client < 4; client++) {
            Pair pair = fabric.connect(
                    End.on(fabric.client()),
                    End.sharing(
                            queue, QueuePairOptions.defaults().withSendDepth(8).withReceiveDepth(1)));
            MemoryRegion buffer = pair.server().zeros(8, Access.LOCAL_WRITE);
            pair.server().queuePair().attach(buffer);
            pair.server().receive(0, buffer);
            clients.add(fabric.start(() -> ping(pair.client(), rounds)));
        }
        Completions cursor = new Completions(4);
        List<QueuePair> owed = new ArrayList<>();
        channel.register(queue, () -> {
            queue.poll(cursor);
            while (cursor.next()) {
                cursor.throwIfFailed();
                if (cursor.opcode() == Opcode.RECEIVE) {
                    QueuePair from = cursor.queuePair();
                    assertThat(from.postReceive(0, (MemoryRegion) from.attachment(), 0, 8))
                            .isTrue();
                    owed.add(from);
                }
            }
            // On RoCE a Send completes only when it is acknowledged, so a send queue can be full for a moment.
            owed.removeIf(to -> to.postSend(0, (MemoryRegion) to.attachment(), 0, 8) && seen.add(to));
        });

        awaitSeen(clients.size() * rounds);
        assertThat(owed).isEmpty();

        for (Task<Integer> client : clients) {
            assertThat(client.result()).isEqualTo(rounds);
        }
    }

    /** Returns how many of its messages came back whole. */
    private static int ping(End end, int rounds) throws Exception {
        MemoryRegion out = end.zeros(8);
        MemoryRegion in = end.zeros(8, Access.LOCAL_WRITE);
        int echoed = 0;
        for (long round = 0; round < rounds; round++) {
            long value = round << 32 | end.queuePair().number();
            out.memory().set(ValueLayout.JAVA_LONG, 0, value);
            end.receive(round, in);
            end.send(round, out);
            end.sent(round);
            end.received(round);
            echoed += in.memory().get(ValueLayout.JAVA_LONG, 0) == value ? 1 : 0;
        }
        return echoed;
    }
}
