package dev.verbena.soft.roce.rc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.roce.RoceWire;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the requester sends, for each answer and for none. */
class RcRequesterTest {
    private static final byte[] AETH = RoceWire.words(0x1F << 24);
    private static final byte[] FULL = RoceWire.filled(RoceRig.MTU, 7);

    @AutoClose
    private final RoceRig rig = RoceRig.connected();

    RcRequesterTest() throws RdmaException {}

    private List<String> write(long id, int length) {
        rig.queuePair.postWrite(id, rig.memory, 0, length, 0x1000, 5);
        return rig.sent();
    }

    private List<String> read(long id, int length) {
        rig.queuePair.postRead(id, rig.memory, 0, length, 0x1000, 5);
        return rig.sent();
    }

    @Test
    void aWriteCompletesOnlyOnceItsLastPacketIsAcknowledged() throws Exception {
        assertThat(write(1, 600)).containsExactly("06@100", "07@101", "08@102");

        rig.acknowledge(101, 0x1F);
        rig.acknowledge(103, 0x1F);
        assertThat(rig.completions()).isEmpty();

        rig.acknowledge(102, 0x1F);
        assertThat(rig.completions()).containsExactly("1 SUCCESS");
    }

    @Test
    void aSequenceNakSendsTheRestAgain() {
        write(1, 600);

        assertThat(rig.acknowledge(101, 0x60)).containsExactly("07@101", "08@102");
    }

    @Test
    void afterALossAMissingAckIsDrawnByRepeatingOnlyTheLastPacket() throws Exception {
        write(1, 8);
        rig.acknowledge(100, 0x1F);
        write(2, 600);
        assertThat(rig.after(Duration.ofMillis(1))).isEmpty();
        assertThat(rig.acknowledge(101, 0x60)).containsExactly("06@101", "07@102", "08@103");

        assertThat(rig.after(Duration.ofMillis(1)))
                .singleElement()
                .returns(true, RoceWire.Seen::asks)
                .hasToString("08@103");
        rig.acknowledge(103, 0x1F);
        assertThat(rig.completions()).containsExactly("1 SUCCESS", "2 SUCCESS");
        assertThat(rig.counted("ack_timeouts")).isZero();
    }

    @Test
    void aGapInAReadsResponsesAsksOnceForTheRest() throws Exception {
        assertThat(read(1, 1024)).containsExactly("0c@100");
        rig.send(0x0D, 100, AETH, FULL);

        assertThat(rig.send(rig.packet(0x0E, 102, FULL))).singleElement().satisfies(again -> {
            assertThat(again).hasToString("0c@101");
            assertThat(again.doubleWord(12)).isEqualTo(0x1100);
            assertThat(again.word(24)).isEqualTo(768);
        });
        assertThat(rig.send(0x0F, 103, AETH, FULL)).isEmpty();

        // As Linux resumes: with no first packet.
        rig.send(0x0E, 101, FULL);
        rig.send(0x0E, 102, FULL);
        rig.send(0x0F, 103, AETH, FULL);
        assertThat(rig.completions()).containsExactly("1 SUCCESS");
        assertThat(rig.bytes(0, 1024)).containsOnly(7);
    }

    @Test
    void anAcknowledgementThatPassesAReadMeansThatItsDataWasLost() throws Exception {
        read(1, 8);
        write(2, 8);

        assertThat(rig.acknowledge(101, 0x1F)).containsExactly("0c@100", "0a@101");
        assertThat(rig.completions()).isEmpty();
    }

    @Test
    void aPeerThatIsNotReadyIsTriedAgainAfterTheDelayThatItNames() {
        rig.queuePair.postSend(1, rig.memory, 0, 8);
        rig.sent();

        assertThat(rig.acknowledge(100, 0x20)).isEmpty();
        assertThat(rig.after(Duration.ofMillis(655))).isEmpty();
        assertThat(RoceRig.names(rig.after(Duration.ofMillis(1)))).containsExactly("04@100");
    }

    @Test
    void silenceIsMetWithEarlyRetriesButBorneForAllTheTimeouts() throws Exception {
        write(1, 8);

        assertThat(rig.after(Duration.ofMillis(100))).hasSize(2);
        rig.after(Duration.ofMillis(4100));
        assertThat(rig.completions()).isEmpty();

        rig.after(Duration.ofMillis(100));
        assertThat(rig.completions()).containsExactly("1 RETRY_EXC_ERR");
        assertThat(rig.failure().toString()).contains("peer-unreachable", "4791");
    }

    @Test
    void aPeerThatAcknowledgesOnlyWhenAskedIsAskedFromThenOn() {
        SendBatch batch = rig.queuePair.sendBatch(1);
        batch.write(1, 0, 1).unsignalled().post();
        assertThat(rig.after(Duration.ZERO)).singleElement().returns(false, RoceWire.Seen::asks);
        assertThat(rig.after(Duration.ofMillis(35))).singleElement().returns(true, RoceWire.Seen::asks);
        rig.acknowledge(100, 0x1F);

        batch.write(2, 0, 1).unsignalled().post();

        assertThat(rig.after(Duration.ZERO)).singleElement().returns(true, RoceWire.Seen::asks);
    }

    @ParameterizedTest
    @CsvSource({
        "0x61, REM_INV_REQ_ERR, MALFORMED_WORK_REQUEST",
        "0x62, REM_ACCESS_ERR, BAD_REMOTE_BUFFER",
        "0x63, REM_OP_ERR, PEER_FAILED",
        "0x64, BAD_RESP_ERR, PROTOCOL_VIOLATION"
    })
    void aNakFailsTheRequestThatItNamesAndAcknowledgesThoseBefore(int syndrome, Status status, Cause cause)
            throws Exception {
        for (int id = 1; id <= 3; id++) {
            write(id, 300);
        }

        rig.acknowledge(103, syndrome);

        assertThat(rig.completions()).containsExactly("1 SUCCESS", "2 " + status, "3 WR_FLUSH_ERR");
        assertThat(rig.failure().cause()).isEqualTo(cause);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 12})
    void aResponseOfTheWrongLengthPlacesNothing(int length) throws Exception {
        read(1, 8);

        rig.send(0x10, 100, AETH, RoceWire.filled(length, 7));

        assertThat(rig.completions()).containsExactly("1 BAD_RESP_ERR");
        assertThat(rig.bytes(0, 16)).containsOnly(0);
    }

    @Test
    void readDataInAnswerToAWriteLeavesItsSourceAlone() throws Exception {
        write(1, 8);

        rig.send(0x10, 100, AETH, RoceWire.filled(8, 7));

        assertThat(rig.completions()).containsExactly("1 BAD_RESP_ERR");
        assertThat(rig.bytes(0, 8)).containsOnly(0);
    }

    @Test
    void aRequestWhoseMemoryIsGoneFailsOnceThoseBeforeItAreAcknowledged() throws Exception {
        MemoryRegion gone = rig.device.allocate(8);
        SendBatch batch =
                rig.queuePair.sendBatch(2).write(1, 0, 1).write(2, 0, 1).from(gone, 0, 8);
        gone.close();
        batch.post();

        assertThat(rig.after(Duration.ofMillis(35))).last().returns(true, RoceWire.Seen::asks);
        rig.acknowledge(100, 0x1F);

        assertThat(rig.completions()).containsExactly("1 SUCCESS", "2 LOC_PROT_ERR");
    }

    @Test
    void aWriteOfNoBytesWaitsForTheReadsBeforeIt() {
        read(1, 8);

        assertThat(write(2, 0)).isEmpty();
        assertThat(rig.send(0x10, 100, AETH, new byte[8])).containsExactly("0a@101");
    }

    @Test
    void linuxIsNeverAskedForTheEndOfAReadWhileAnEarlierResponseIsMissing() {
        write(1, 8);
        rig.acknowledge(100, 0x1F);
        assertThat(read(2, 1024)).containsExactly("0c@101");
        rig.send(0x0D, 101, AETH, FULL);
        assertThat(rig.send(0x0E, 103, FULL)).containsExactly("0c@102");

        assertThat(RoceRig.names(rig.after(Duration.ofMillis(100))))
                .filteredOn(name -> name.startsWith("0c"))
                .containsOnly("0c@102");
    }

    @Test
    void anIdleConnectionLastsWhileItsPeerAnswersProbesAndNoLonger() {
        write(1, 8);
        rig.acknowledge(100, 0x1F);

        assertThat(RoceRig.names(rig.after(Duration.ofSeconds(61)))).containsExactly("0a@100");
        rig.acknowledge(100, 0x1F);
        rig.after(Duration.ofSeconds(59));
        assertThat(rig.queuePair.failure()).isEmpty();

        rig.after(Duration.ofSeconds(3));
        assertThat(rig.failure().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
    }
}
