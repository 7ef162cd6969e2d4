package dev.verbena.acceptance.footprint;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Status;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KilledPeerTest {
    private static final int LENGTH = 8 << 20;

    @RegisterExtension
    final Fabric fabric = new Fabric(Loopback.IWARP);

    /** Prints its port, and offers memory to one caller. */
    static final class Victim {
        private Victim() {}

        static void main() throws Exception {
            try (Device device = Device.at(InetAddress.getLoopbackAddress(), Loopback.IWARP)) {
                RemoteRegion offer =
                        device.allocate(LENGTH, REMOTE_READ, REMOTE_WRITE).remote();
                Listener listener = device.listen(0);
                System.out.println(listener.address().getPort());
                listener.take(PATIENCE).accept(offer.encode()).awaitDisconnect(PATIENCE);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ"})
    void aKilledPeerCompletesEveryOutstandingRequest(Opcode opcode) throws Exception {
        Pair bystander = fabric.pair();
        ChildJvm victim = fabric.own(new ChildJvm(Victim.class));
        End end = connectTo(victim);
        RemoteRegion remote = RemoteRegion.decode(end.queuePair().privateData());
        MemoryRegion local = end.zeros(LENGTH, READ_SINK);
        victim.freeze();
        for (int id = 0; id < 64; id++) {
            end.receive(id, local);
            if (opcode == Opcode.WRITE) {
                end.write(id, local, remote);
            } else {
                end.read(id, remote, local);
            }
        }

        victim.kill();

        for (CompletionQueue queue : List.of(end.sends(), end.receives())) {
            List<Done> all = Done.next(queue, 64);
            assertThat(all).extracting(Done::id).isEqualTo(Done.ids(64));
            assertThat(all.getLast().assertIs(63, Status.WR_FLUSH_ERR).failure().map(Failure::cause))
                    .contains(Cause.PEER_UNREACHABLE);
            Done.assertNone(queue);
        }
        bystander.assertWorks();
    }

    @Test
    void aPeerThatFreezesFailsAReadAtTheStallTimeout() throws Exception {
        fabric.configure(options -> options.withStallTimeout(Duration.ofMillis(500)));
        ChildJvm victim = fabric.own(new ChildJvm(Victim.class));
        End end = connectTo(victim);
        RemoteRegion remote = RemoteRegion.decode(end.queuePair().privateData());
        MemoryRegion sink = end.zeros(LENGTH, READ_SINK);

        victim.freeze();
        IntStream.range(0, 64).forEach(id -> end.read(id, remote, sink));

        end.assertEnds(Cause.PEER_UNREACHABLE);
        assertThat(Done.next(end.sends(), 64)).extracting(Done::id).isEqualTo(Done.ids(64));
    }

    private End connectTo(ChildJvm victim) throws Exception {
        int port = Integer.parseInt(victim.readLine());
        End end = End.on(fabric.client());
        end.queuePair().connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), new byte[0], PATIENCE);
        return end;
    }
}
