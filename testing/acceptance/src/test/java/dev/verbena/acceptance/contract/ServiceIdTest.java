package dev.verbena.acceptance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.ServiceAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServiceIdTest extends Contract {
    private static final long SERVICE = 0xF000_0000_0001_1234L;

    private ServiceAddress address;
    private Listener listener;

    @BeforeEach
    void listen() throws Exception {
        fabric.assume(Capability.SERVICE_IDS);
        address = new ServiceAddress(fabric.server().address(), SERVICE);
        listener = fabric.server().listenOnService(SERVICE);
    }

    @Test
    void aCallCarriesAllItsPrivateDataAndHasNoPorts() throws Exception {
        byte[] question = Bytes.random(1, 92);
        Task<Connection> calling = fabric.start(
                () -> fabric.client().connect(address, Fabric.patient().withPrivateData(question)));

        ConnectionRequest request = listener.take(Fabric.PATIENCE);
        Connection accepted = request.accept(new byte[] {7});
        calling.result().send(new byte[] {8});

        assertThat(request.privateData()).isEqualTo(question);
        assertThat(request.remoteAddress())
                .isEqualTo(new InetSocketAddress(fabric.client().address(), 0));
        assertThat(calling.result().privateData()).startsWith(7);
        assertThat(accepted.receive()).containsExactly(8);
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> fabric.client().connect(address, Fabric.patient().withPrivateData(new byte[93])))
                .withMessageContaining("privateData");
    }

    @Test
    void aServiceHasOneListenerAtATimeAndRejectsWithNone() throws Exception {
        assertThat(Fabric.failureOf(() -> fabric.server().listenOnService(SERVICE))
                        .cause())
                .isEqualTo(Cause.ADDRESS_IN_USE);
        listener.close();

        assertThatThrownBy(() -> fabric.client().connect(address, Fabric.patient()))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining("0xf000000000011234");
    }
}
