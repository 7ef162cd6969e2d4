package dev.verbena.acceptance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.ManagementAgent;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.ManagementRequest;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManagementTest extends Contract {
    private static final int VENDOR_CLASS = 0x09;
    private static final ManagementDatagram QUESTION =
            ManagementDatagram.of(VENDOR_CLASS, 1, ManagementDatagram.SET, 0x1234);

    private ManagementAgent agent;

    @BeforeEach
    void serve() throws Exception {
        fabric.assume(Capability.MANAGEMENT_DATAGRAMS);
        agent = fabric.server().serveManagement(VENDOR_CLASS);
    }

    private ManagementDatagram ask(ManagementDatagram question, Duration timeout) throws Exception {
        return fabric.client().askManagement(fabric.server().address(), question, timeout);
    }

    @Test
    void requestsThatWaitTogetherEachGetTheirOwnResponse() throws Exception {
        List<Task<ManagementDatagram>> asking = IntStream.range(0, 5)
                .mapToObj(n -> fabric.start(
                        () -> ask(QUESTION.withModifier(n).withData(Bytes.random(n, 232)), Fabric.PATIENCE)))
                .toList();
        Map<Integer, ManagementRequest> requests = new TreeMap<>(Comparator.reverseOrder());
        while (requests.size() < asking.size()) {
            ManagementRequest request = agent.poll(Fabric.PATIENCE).orElseThrow();
            assertThat(request.remoteAddress()).isEqualTo(fabric.client().address());
            requests.put(request.datagram().modifier(), request);
        }

        requests.forEach(
                (n, request) -> request.respond(0x100 + n, request.datagram().data()));

        for (int n = 0; n < asking.size(); n++) {
            assertThat(asking.get(n).result())
                    .returns(0x81, ManagementDatagram::method)
                    .returns(0x1234, ManagementDatagram::attribute)
                    .returns(n, ManagementDatagram::modifier)
                    .returns(0x100 + n, ManagementDatagram::status)
                    .returns(Bytes.random(n, 232), ManagementDatagram::data);
        }
    }

    @Test
    void aClassHasOneAgentAtATimeAndIsUnsupportedWithNone() throws Exception {
        assertThat(Fabric.failureOf(() -> fabric.server().serveManagement(VENDOR_CLASS))
                        .cause())
                .isEqualTo(Cause.ADDRESS_IN_USE);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fabric.server().serveManagement(7))
                .withMessageContaining("connection manager");
        agent.close();

        assertThat(ask(QUESTION, Fabric.PATIENCE).status()).isEqualTo(0x0C);
        assertThat(Fabric.failureOf(agent::take).cause()).isEqualTo(Cause.CLOSED);
    }

    @Test
    void aRequestWithNoResponseEndsAtItsDeadlineOrWhenTheDeviceCloses() throws Exception {
        assertThat(Fabric.failureOf(() -> ask(QUESTION, Fabric.MOMENT)).cause()).isEqualTo(Cause.PEER_UNREACHABLE);
        Task<Failure> asking = fabric.start(() -> Fabric.failureOf(() -> ask(QUESTION, Fabric.PATIENCE)))
                .blocked();

        fabric.client().close();

        assertThat(asking.result().cause()).isEqualTo(Cause.CLOSED);
    }
}
