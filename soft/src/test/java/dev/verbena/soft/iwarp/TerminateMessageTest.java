package dev.verbena.soft.iwarp;

import static dev.verbena.soft.iwarp.IwarpRig.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.iwarp.ddp.TerminateMessage;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.support.TerminateCode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a peer's Terminate is taken to mean. */
class TerminateMessageTest {
    private IwarpRig rig;
    private MemoryRegion memory;

    @BeforeEach
    void open() throws Exception {
        rig = new IwarpRig();
        memory = rig.device.allocate(64, Access.READ_SINK);
        rig.acceptAndOpen(true);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aWriteThatHasCompletedIsStillNamed() throws Exception {
        rig.queuePair.postWrite(16, memory, 0, 8, 0x7f3a10000ff0L, 0x5a01c3);
        rig.queuePair.postWrite(17, memory, 0, 64, 0x7f3a10000ff0L, 0x5a01c3);
        rig.queuePair.postRead(18, memory, 0, 64, 0, 1);
        rig.queuePair.postSend(19, memory, 0, 64);
        rig.send(IwarpWire.terminate(0x1101C000, Arrays.copyOf(rig.frames().get(1), 16)));

        assertThat(rig.completions()).containsExactly("16 SUCCESS", "17 SUCCESS", "18 WR_FLUSH_ERR", "19 WR_FLUSH_ERR");
        assertThat(rig.failure()).hasToString("""
                RDMA write 17 to 192.0.2.99:40001 failed: REM_ACCESS_ERR [bad-remote-buffer]
                  It covered 64 bytes at 0x7f3a10000ff0 under key 0x5a01c3. \
                The peer answered "base or bounds violation" (Terminate 0x1101c000).
                  2 later requests were flushed because of it.
                  Check the length that the peer advertised, and that it has not closed the region.""");
        assertThat(rig.received()).as("no Terminate in answer to one").isEmpty();
    }

    @Test
    void writesThatLookTheSameAreNotToldApartWithFalseCertainty() throws Exception {
        rig.queuePair.postWrite(1, memory, 0, 8, 0x1000, 5);
        rig.queuePair.postWrite(2, memory, 0, 8, 0x1000, 5);
        rig.send(IwarpWire.terminate(0x1100C000, Arrays.copyOf(rig.frames().getFirst(), 16)));
        assertThat(rig.failure().toString()).contains("RDMA write 1 ", "likeliest of 2 Writes");
    }

    @Test
    void aSendIsFoundByItsSequenceNumber() throws Exception {
        for (int id = 1; id <= 3; id++) {
            rig.queuePair.postSend(id * 10L, memory, 0, id);
        }
        rig.send(IwarpWire.terminate(0x1205C000, Arrays.copyOf(rig.frames().get(1), 20)));
        assertThat(rig.failure().toString()).contains("Send 20 ", "[message-too-long]", "It had 2 bytes");
    }

    @Test
    void aReadIsFoundInTheBitOrderOfSiw() throws Exception {
        rig.queuePair.postRead(1, memory, 0, 8, 0x1000, 5);
        rig.queuePair.postRead(2, memory, 0, 8, 0x1000, 6);
        rig.send(IwarpWire.terminate(0x10000700, Arrays.copyOf(rig.frames().get(1), 48)));

        assertThat(rig.completions()).containsExactly("1 WR_FLUSH_ERR", "2 REM_ACCESS_ERR");
        assertThat(rig.failure().toString()).contains("invalid STag");
    }

    @ParameterizedTest
    @CsvSource({
        "0x20020000, BAD_CRC",
        "0x02020000, BAD_CRC",
        "0x00FF0000, PEER_FAILED",
        "0x01000300, PEER_FAILED",
        "0x21020300, NO_RECEIVE_POSTED",
        "0x20060000, INCOMPATIBLE_PEER",
        "0x77770000, PEER_FAILED"
    })
    void aReasonWithNoHeaderStillHasItsCause(int control, Cause cause) throws Exception {
        rig.send(IwarpWire.terminate(control, NOTHING));
        assertThat(rig.failure().cause()).isEqualTo(cause);
    }

    @Property(seed = "1")
    void everyReasonThatWeSendReadsBackAsItself(@ForAll TerminateCode code, @ForAll boolean quoting) {
        byte[] header = quoting ? Arrays.copyOf(IwarpWire.send(1, NOTHING), 20) : NOTHING;
        ByteBuffer frame = ByteBuffer.allocate(TerminateMessage.MAX_FRAME);
        int length = TerminateMessage.of(code, header).write(frame, 0);

        TerminateMessage read = TerminateMessage.read(frame, 20, length - 20);
        assertThat(read.code()).contains(code);
        assertThat(read.header()).isEqualTo(header);
    }
}
