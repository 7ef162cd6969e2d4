package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProgressGroupTest extends Contract {
    private static final int GROUPS = 3;
    private static final QueuePairOptions OPTIONS = QueuePairOptions.defaults();

    @BeforeEach
    void useSeveralGroups() {
        fabric.configure(options -> options.withProgressGroups(GROUPS));
    }

    @Test
    void connectionsInEveryGroupWorkOnOneRegionAtOnce() throws Exception {
        MemoryRegion shared = fabric.server().allocate(GROUPS * 10_000, REMOTE_WRITE, REMOTE_READ);
        List<Task<byte[]>> tasks = new ArrayList<>();
        for (int group = 0; group < GROUPS; group++) {
            End client = pair(group, (group + 1) % GROUPS).client();
            RemoteRegion part = shared.remote().slice(group * 10_000L, 10_000);
            assertThat(client.sends().group()).isEqualTo(group);
            tasks.add(fabric.start(() -> writeAndReadBack(client, part)));
        }

        byte[] written = Bytes.join(
                tasks.get(0).result(), tasks.get(1).result(), tasks.get(2).result());

        assertThat(Bytes.of(shared)).isEqualTo(written);
    }

    private static byte[] writeAndReadBack(End end, RemoteRegion part) throws Exception {
        MemoryRegion source = end.zeros(part.length());
        MemoryRegion sink = end.zeros(part.length(), READ_SINK);
        for (int round = 0; round < 50; round++) {
            end.write(1, Bytes.fill(source, round * (long) GROUPS + end.sends().group()), part);
            end.read(2, part, sink);
            end.sent(1);
            end.sent(2);
            assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(source));
        }
        return Bytes.of(source);
    }

    @Test
    void aClosedRegionIsOutOfReachInEveryGroup() throws Exception {
        MemoryRegion region = fabric.server().allocate(64, REMOTE_READ);
        MemoryRegion sink = fabric.client().allocate(64, READ_SINK);
        RemoteRegion remote = region.remote();
        List<End> clients = new ArrayList<>();
        for (int group = 0; group < GROUPS; group++) {
            clients.add(pair(0, group).client());
            clients.getLast().read(1, remote, sink);
            clients.getLast().sent(1);
        }

        region.close();

        for (End client : clients) {
            client.read(2, remote, sink);
            client.readRefused(2);
        }
    }

    @Test
    void aSharedReceiveQueueServesEveryGroup() throws Exception {
        fabric.assume(Capability.SHARED_RECEIVE_QUEUE);
        ProtectionDomain domain = fabric.server().domain();
        SharedReceiveQueue shared = domain.createSharedReceiveQueue(GROUPS * 20, 1);
        MemoryRegion inbox = domain.allocate(shared.depth(), LOCAL_WRITE);
        for (int slot = 0; slot < shared.depth(); slot++) {
            assertThat(shared.postReceive(slot, inbox, slot, 1)).isTrue();
        }
        List<Task<List<Done>>> tasks = new ArrayList<>();
        for (int group = 0; group < GROUPS; group++) {
            Pair pair = fabric.connect(
                    End.on(fabric.client()), End.in(domain, OPTIONS.withSharedReceiveQueue(shared), group));
            MemoryRegion message = pair.client().random(1);
            tasks.add(fabric.start(() -> {
                IntStream.range(0, 20).forEach(id -> pair.client().send(id, message));
                return Done.next(pair.server().receives(), 20);
            }));
        }

        List<Done> all = new ArrayList<>();
        for (Task<List<Done>> task : tasks) {
            all.addAll(task.result());
        }

        assertThat(all).extracting(Done::status).containsOnly(Status.SUCCESS);
        assertThat(all).extracting(Done::id).containsExactlyInAnyOrderElementsOf(Done.ids(shared.depth()));
    }

    @Test
    void blockingConnectionsJoinAGroup() throws Exception {
        Link link = fabric.link(Fabric.patient().withGroup(2), Fabric.patient().withGroup(1));

        link.client().send(new byte[] {7});

        assertThat(link.server().receive()).containsExactly(7);
    }

    @Test
    void aQueuePairCannotStraddleGroups() throws Exception {
        Device device = fabric.client();
        CompletionQueue sends = device.createCompletionQueue(1, 0);
        CompletionQueue receives = device.createCompletionQueue(1, 1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.domain().createQueuePair(sends, receives, OPTIONS))
                .withMessageContaining("progress group");
    }

    private Pair pair(int clientGroup, int serverGroup) throws Exception {
        return fabric.connect(
                End.in(fabric.client().domain(), OPTIONS, clientGroup),
                End.in(fabric.server().domain(), OPTIONS, serverGroup));
    }
}
