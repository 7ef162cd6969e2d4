package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import org.junit.jupiter.api.Test;

class BlockingTransferTest extends DataContract {
    @Test
    void messagesOfGrowingSizesGoBackAndForth() throws Exception {
        ConnectionOptions roomy = Fabric.patient().withReceives(2, 1 << 20);
        Link link = fabric.link(roomy, roomy);

        for (int length : lengths()) {
            link.client().send(Bytes.random(length, length));
            link.server().send(link.server().receive());

            assertThat(link.client().receive()).isEqualTo(Bytes.random(length, length));
        }
    }

    @Test
    void aRegionNamedInPrivateDataIsWrittenAndReadWhole() throws Exception {
        MemoryRegion table = fabric.server().allocate(LARGE, REMOTE_READ, REMOTE_WRITE);
        Connection client = fabric.link(
                        Fabric.patient(),
                        Fabric.patient().withPrivateData(table.remote().encode()))
                .client();
        RemoteRegion remote = RemoteRegion.decode(client.privateData());
        MemoryRegion source = Bytes.fill(fabric.client().allocate(LARGE), 1);
        MemoryRegion copy = fabric.client().allocate(LARGE, READ_SINK);

        client.write(source, remote);
        client.read(remote, copy);

        assertThat(Bytes.of(copy)).isEqualTo(Bytes.of(source)).isEqualTo(Bytes.of(table));
    }

    @Test
    void partsOfRegionsAreSentWrittenAndRead() throws Exception {
        Link link = fabric.link();
        MemoryRegion far = fabric.server().allocate(1000, REMOTE_READ, REMOTE_WRITE);
        MemoryRegion source = Bytes.fill(fabric.client().allocate(1000), 1);
        MemoryRegion sink = fabric.client().allocate(1000, READ_SINK);
        byte[] part = Bytes.of(source, 10, 100);

        link.client().write(source, 10, far.remote(), 20, 100);
        link.client().awaitDelivery();
        assertThat(Bytes.of(far)).isEqualTo(Bytes.amidZeros(1000, 20, part));

        link.client().read(far.remote(), 20, sink, 30, 100);
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.amidZeros(1000, 30, part));

        link.client().send(source, 10, 100);
        assertThat(link.server().receive()).isEqualTo(part);
    }

    @Test
    void whatWasSentAndWrittenOutlivesTheSendersDevice() throws Exception {
        Link link = fabric.link();
        MemoryRegion far = fabric.server().allocate(2 << 20, REMOTE_WRITE);

        link.client().write(Bytes.fill(fabric.client().allocate(2 << 20), 1), far.remote());
        link.client().send(new byte[] {1});
        link.client().send(new byte[] {2});
        fabric.client().close();

        assertThat(link.server().awaitDisconnect(PATIENCE)).isTrue();
        assertThat(link.server().receive()).containsExactly(1);
        assertThat(link.server().receive()).containsExactly(2);
        assertThat(failureOf(link.server()::receive).cause()).isEqualTo(Cause.DISCONNECTED);
        assertThat(Bytes.of(far)).isEqualTo(Bytes.random(1, 2 << 20));
    }
}
