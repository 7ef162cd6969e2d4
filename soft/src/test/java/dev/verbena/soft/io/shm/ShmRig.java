package dev.verbena.soft.io.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A device with one progress group, and a listener on it. */
final class ShmRig implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);
    static final byte[] NO_DATA = {};

    final Device device;
    final Listener listener;

    record End(QueuePair queuePair, CompletionQueue queue) {}

    record Pair(End client, End server) {
        void assertWorks() throws Exception {
            Device device = client.queue.device();
            try (MemoryRegion message = device.allocate(16);
                    MemoryRegion inbox = device.allocate(16, Access.LOCAL_WRITE)) {
                message.memory().setString(0, "still here");
                assertThat(server.queuePair.postReceive(1, inbox, 0, 16)).isTrue();
                assertThat(client.queuePair.postSend(2, message, 0, 16)).isTrue();
                for (End end : List.of(client, server)) {
                    Completions done = new Completions(1);
                    assertThat(end.queue.await(done, PATIENCE)).isOne();
                    assertThat(done.next()).isTrue();
                    done.throwIfFailed();
                }
                assertThat(inbox.memory().getString(0)).isEqualTo("still here");
            }
        }
    }

    ShmRig() throws RdmaException {
        device = open("127.0.0.1");
        listener = device.listen(0);
    }

    static Device open(String address) throws RdmaException {
        return Device.at(
                InetAddress.ofLiteral(address),
                DeviceOptions.defaults().withProvider("shm").withProgressGroups(1));
    }

    End newEnd() throws RdmaException {
        CompletionQueue queue = device.createCompletionQueue(1024, 0);
        return new End(device.domain().createQueuePair(queue, QueuePairOptions.defaults()), queue);
    }

    Pair connect() throws Exception {
        return connect(listener.address(), listener);
    }

    /** Calls the address, and accepts at a listener of this device. */
    Pair connect(InetSocketAddress address, Listener at) throws Exception {
        Pair pair = new Pair(newEnd(), newEnd());
        pair.client.queuePair.beginConnect(address, NO_DATA, PATIENCE);
        at.take(PATIENCE).accept(pair.server.queuePair, NO_DATA);
        pair.client.queuePair.finishConnect();
        return pair;
    }

    /** Takes a raw peer through a correct set-up. */
    End accept(RawShmPeer peer) throws Exception {
        peer.say(RawShmPeer.greeting(peer.hello));
        peer.sendMpaRequest();
        End end = newEnd();
        listener.take(PATIENCE).accept(end.queuePair, NO_DATA);
        return end;
    }

    /** Why the listener has dropped clients. A connection first shows that it still works, and has done with them. */
    List<Failure> dropped() throws Exception {
        connect().assertWorks();
        return Stream.generate(listener::pollEvent)
                .takeWhile(Optional::isPresent)
                .flatMap(event -> event.flatMap(AsyncEvent::failure).stream())
                .toList();
    }

    @Override
    public void close() {
        device.close();
    }
}
