package dev.verbena.soft.iwarp;

import static dev.verbena.soft.iwarp.IwarpRig.LONG;
import static dev.verbena.soft.iwarp.IwarpRig.NOTHING;
import static dev.verbena.soft.iwarp.IwarpWire.CRC;
import static dev.verbena.soft.iwarp.IwarpWire.ENHANCED;
import static dev.verbena.soft.iwarp.IwarpWire.PEER_TO_PEER;
import static dev.verbena.soft.iwarp.IwarpWire.READ_RTR;
import static dev.verbena.soft.iwarp.IwarpWire.REJECT;
import static dev.verbena.soft.iwarp.IwarpWire.WRITE_RTR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MPA set-up with a client that asks and judges as Linux's driver for Intel's adapters does. */
class IrdmaCallerTest {
    private static final int DEPTH = 8;
    private static final byte[] REQUEST =
            IwarpWire.request(CRC | ENHANCED, 2, IwarpWire.depths(DEPTH, DEPTH, PEER_TO_PEER | WRITE_RTR | READ_RTR));

    @AutoClose
    private final IwarpRig rig = new IwarpRig();

    IrdmaCallerTest() throws RdmaException {}

    private record Reply(boolean rejects, boolean wantsReadRtr) {}

    /** irdma_negotiate_mpa_v2_ird_ord resets the connection unless all of this holds, even for a rejection. */
    private static Reply judge(byte[] frame) {
        int word = ByteBuffer.wrap(frame).getInt(20);
        assertThat(word & PEER_TO_PEER).as("peer-to-peer mode").isNotZero();
        assertThat(word & (WRITE_RTR | READ_RTR))
                .as("a Write or a Read as the RTR")
                .isNotZero();
        assertThat(word & 0x3FFF).as("the server's ORD").isLessThanOrEqualTo(DEPTH);
        boolean read = (word & READ_RTR) != 0;
        if (read) {
            assertThat(word >> 16 & 0x3FFF)
                    .as("the server's IRD, for a Read as the RTR")
                    .isPositive();
        }
        return new Reply((frame[16] & REJECT) != 0, read);
    }

    @Test
    void aRejectionReachesItWithItsPrivateData() throws Exception {
        rig.call(REQUEST);
        rig.listener.take(LONG).reject(IwarpWire.ascii("no such target"));

        byte[] frame = rig.received();

        assertThat(judge(frame).rejects()).isTrue();
        assertThat(Arrays.copyOfRange(frame, 24, frame.length)).isEqualTo(IwarpWire.ascii("no such target"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 16})
    void itCanCallAListenerOfAnyInboundReadDepth(int inbound) throws Exception {
        QueuePair server = rig.device
                .domain()
                .createQueuePair(rig.queue, QueuePairOptions.defaults().withReadDepths(4, inbound));
        rig.call(REQUEST);
        rig.listener.take(LONG).accept(server, NOTHING);

        Reply reply = judge(rig.received());
        server.sendBatch(1).send(1).post();
        rig.send(reply.wantsReadRtr() ? IwarpWire.readRequest(1, 0, 1, 0) : IwarpWire.write(1, 0, NOTHING));

        assertThat(reply.rejects()).isFalse();
        assertThat(rig.frames()).contains(IwarpWire.send(1, NOTHING));
        assertThat(server.inboundReadDepth()).isEqualTo(Math.min(inbound, DEPTH));
    }
}
