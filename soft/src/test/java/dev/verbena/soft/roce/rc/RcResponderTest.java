package dev.verbena.soft.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.roce.RoceWire;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the responder answers, packet by packet. */
class RcResponderTest {
    private static final int ASK = RoceWire.ASKS | RoceRig.FIRST;
    private static final byte[] FULL = RoceWire.filled(RoceRig.MTU, 7);

    @AutoClose
    private final RoceRig rig = RoceRig.connected();

    private final RemoteRegion region = rig.memory.remote();

    RcResponderTest() throws RdmaException {}

    private List<String> write(int psn, int offset, int value) {
        return rig.send(0x0A, psn, RoceWire.range(region, offset, 1), RoceWire.filled(1, value));
    }

    @Test
    void aWriteAcrossPacketsIsAcknowledgedWhenItAsks() {
        assertThat(rig.send(0x06, 100, RoceWire.range(region, 0, 513), FULL)).isEmpty();
        assertThat(rig.send(0x07, 101, FULL)).isEmpty();
        assertThat(rig.send(0x08, ASK + 2, RoceWire.filled(1, 7))).containsExactly("11@102/1f");
        assertThat(rig.bytes(0, 514)).isEqualTo(Arrays.copyOf(RoceWire.filled(513, 7), 514));
    }

    @Test
    void aPacketThatDoesNotAskIsAcknowledgedALittleLater() {
        assertThat(write(100, 0, 1)).isEmpty();
        assertThat(RoceRig.names(rig.after(Duration.ofMillis(1)))).containsExactly("11@100/1f");
    }

    @Test
    void aGapGetsOneNakUntilTheRequesterGoesBack() {
        assertThat(write(ASK + 1, 1, 1)).containsExactly("11@100/60");
        assertThat(write(ASK + 2, 2, 1)).isEmpty();
        assertThat(write(ASK + 1, 1, 1)).containsExactly("11@100/60");
        assertThat(rig.bytes(0, 3)).containsOnly(0);

        assertThat(write(ASK, 0, 1)).containsExactly("11@100/1f");
    }

    @Test
    void aDuplicateWriteIsAcknowledgedAtTheNewestNumberAndNotRun() {
        write(ASK, 0, 1);
        write(ASK + 1, 0, 2);

        assertThat(write(ASK, 0, 1)).containsExactly("11@101/1f");
        assertThat(rig.bytes(0, 1)).containsExactly(2);
    }

    private void writeTwoPacketsAndRepeatTheFirst() {
        rig.send(0x06, 100, RoceWire.range(region, 0, 257), FULL);
        assertThat(rig.send(0x08, ASK + 1, RoceWire.filled(1, 7))).containsExactly("11@101/1f");
        assertThat(rig.send(0x06, 100, RoceWire.range(region, 0, 257), FULL)).isEmpty();
    }

    @Test
    void aWholeWriteWhoseRetransmissionLosesItsEndIsAcknowledgedThreeTimesMore() {
        writeTwoPacketsAndRepeatTheFirst();

        assertThat(RoceRig.names(rig.after(Duration.ofSeconds(1))))
                .containsExactly("11@101/1f", "11@101/1f", "11@101/1f");
    }

    @Test
    void theAckIsAlsoRepeatedWhenTheRetransmissionEndsBecauseThatAckMayBeLost() {
        writeTwoPacketsAndRepeatTheFirst();

        assertThat(rig.send(0x08, ASK + 1, RoceWire.filled(1, 7))).containsExactly("11@101/1f");
        assertThat(RoceRig.names(rig.after(Duration.ofMillis(10)))).containsExactly("11@101/1f");
    }

    @Test
    void aNewRequestEndsTheRepeatedAcks() {
        writeTwoPacketsAndRepeatTheFirst();

        assertThat(write(ASK + 2, 0, 1)).containsExactly("11@102/1f");
        assertThat(rig.after(Duration.ofSeconds(1))).isEmpty();
    }

    @Test
    void theAckOfADuplicateWriteNeverHasThePsnOfALaterReadOrAtomic() {
        write(ASK, 0, 1);
        rig.send(0x0C, 101, RoceWire.range(region, 0, 8));
        assertThat(write(ASK, 0, 1)).containsExactly("11@100/1f");

        rig.send(0x14, 102, RoceWire.atomic(region, 8, 1, 0));
        assertThat(write(ASK, 0, 1)).containsExactly("11@100/1f");
    }

    @Test
    void aProbeThatReusesTheNumberOfAReadIsAcknowledgedAtThatNumber() {
        rig.send(0x0C, 100, RoceWire.range(region, 0, 8));

        assertThat(write(ASK, 0, 1)).containsExactly("11@100/1f");
    }

    @Test
    void aDuplicateAtomicGetsItsFirstResultAndDoesNotRunAgain() {
        rig.memory.memory().set(JAVA_LONG, 8, 40);
        byte[] add = rig.packet(0x14, 100, RoceWire.atomic(region, 8, 2, 0));

        for (int copy = 0; copy < 3; copy++) {
            assertThat(rig.send(add)).singleElement().returns(40L, answer -> answer.doubleWord(16));
        }
        assertThat(rig.memory.memory().get(JAVA_LONG, 8)).isEqualTo(42);
    }

    @Test
    void anAtomicTooOldToBeRememberedIsDroppedAndDoesNotRunAgain() {
        for (int psn = 100; psn <= 116; psn++) {
            rig.send(0x14, psn, RoceWire.atomic(region, 0, 1, 0));
        }

        assertThat(rig.send(0x14, 100, RoceWire.atomic(region, 0, 1, 0))).isEmpty();
        assertThat(rig.memory.memory().get(JAVA_LONG, 0)).isEqualTo(17);
    }

    @Test
    void aReadTakesANumberForEachResponseAndCanBeResumed() {
        assertThat(rig.send(0x0C, 100, RoceWire.range(region, 0, 600))).containsExactly("0d@100", "0e@101", "0f@102");
        assertThat(rig.send(0x0C, 101, RoceWire.range(region, 256, 344))).containsExactly("0d@101", "0f@102");
        assertThat(write(ASK + 3, 0, 1)).containsExactly("11@103/1f");
    }

    @Test
    void aDuplicateReadRevealsNothingThatIsNotOpenAndEndsNothing() {
        rig.send(0x0C, 100, RoceWire.range(region, 0, 8));

        assertThat(rig.send(0x0C, 100, RoceWire.range(region, 4090, 8))).isEmpty();
        assertThat(rig.send(0x0C, 100, RoceWire.range(region, 0, 600))).isEmpty();
        assertThat(rig.queuePair.failure()).isEmpty();
    }

    @Test
    void duplicateReadsAreNoWayToTryKeysUnpunished() throws Exception {
        RemoteRegion other = rig.device.allocate(8, Access.REMOTE_READ).remote();
        rig.send(0x0C, 100, RoceWire.range(region, 0, 8));
        rig.send(0x0C, 101, RoceWire.range(other, 0, 0));
        assertThat(rig.send(0x0C, 100, RoceWire.range(other, 0, 8))).isEmpty();
        assertThat(rig.send(0x0C, 101, RoceWire.range(other, 0, 8))).isEmpty();
        assertThat(rig.send(0x0C, 101, RoceWire.range(other, 0, 0))).containsExactly("10@101");
    }

    @Test
    void noAcknowledgementOvertakesTheDataOfALongRead() throws Exception {
        RemoteRegion large = rig.device.allocate(1 << 16, Access.REMOTE_READ).remote();
        rig.simulation
                .datagrams()
                .send(RoceWire.seal(
                        RoceRig.PEER, RoceRig.DEVICE, 1, rig.packet(0x0C, 100, RoceWire.range(large, 0, 1 << 16))));

        List<String> answers = new ArrayList<>(write(ASK + 256, 0, 1));
        answers.addAll(RoceRig.names(rig.after(Duration.ofMillis(1))));

        assertThat(answers).hasSize(257).endsWith("0f@355", "11@356/1f");
    }

    @Test
    void aSendWithNoReceiveIsToldHowLongToWait() throws Exception {
        assertThat(rig.send(0x04, ASK, RoceWire.filled(4, 1))).containsExactly("11@100/2c");
        assertThat(write(ASK + 1, 9, 1)).isEmpty();
        rig.queuePair.postReceive(1, rig.memory, 0, 4);

        assertThat(rig.send(0x04, ASK, RoceWire.filled(4, 1))).containsExactly("11@100/1f");
        assertThat(rig.completions()).containsExactly("1 SUCCESS");
    }

    /** Requests that end the connection, and what the last packet of each is answered with. */
    enum Invalid {
        MIDDLE_WITH_NO_FIRST(0x61, Cause.PROTOCOL_VIOLATION, (rig, _) -> rig.send(0x07, 100, FULL)),
        FIRST_IN_A_MESSAGE(0x61, Cause.PROTOCOL_VIOLATION, (rig, _) -> {
            rig.send(0x00, 100, new byte[RoceRig.MTU]);
            return rig.send(0x00, 101, FULL);
        }),
        WRITE_IN_A_SEND(0x61, Cause.PROTOCOL_VIOLATION, (rig, _) -> {
            rig.send(0x00, 100, new byte[RoceRig.MTU]);
            return rig.send(0x08, 101, FULL);
        }),
        SHORT_FIRST(0x61, Cause.PROTOCOL_VIOLATION, (rig, _) -> rig.send(0x00, 100, RoceWire.filled(252, 7))),
        OVER_THE_MTU(0x61, Cause.PROTOCOL_VIOLATION, (rig, _) -> rig.send(0x04, 100, RoceWire.filled(260, 7))),
        MORE_THAN_ANNOUNCED(
                0x61, Cause.PROTOCOL_VIOLATION, (rig, far) -> rig.send(0x06, 100, RoceWire.range(far, 0, 8), FULL)),
        LESS_THAN_ANNOUNCED(
                0x61, Cause.PROTOCOL_VIOLATION, (rig, far) -> rig.send(0x0A, 100, RoceWire.range(far, 0, 300), FULL)),
        BYTES_IN_AN_EMPTY_WRITE(0x61, Cause.PROTOCOL_VIOLATION, (rig, _) -> rig.send(0x0A, 100, new byte[16], FULL)),
        READ_OVER_2_GIB(0x61, Cause.PROTOCOL_VIOLATION, (rig, far) -> rig.send(0x0C, 100, RoceWire.range(far, 0, -1))),
        MISALIGNED_ATOMIC(
                0x61, Cause.MALFORMED_WORK_REQUEST, (rig, far) -> rig.send(0x14, 100, RoceWire.atomic(far, 4, 1, 0))),
        WRITE_PAST_THE_END(
                0x62, Cause.BAD_REMOTE_BUFFER, (rig, far) -> rig.send(0x06, 100, RoceWire.range(far, 3800, 300), FULL)),
        READ_BEFORE_THE_START(
                0x62, Cause.BAD_REMOTE_BUFFER, (rig, far) -> rig.send(0x0C, 100, RoceWire.range(far, -1, 8))),
        ATOMIC_PAST_THE_END(
                0x62, Cause.BAD_REMOTE_BUFFER, (rig, far) -> rig.send(0x14, 100, RoceWire.atomic(far, 4096, 1, 0))),
        INVALIDATING_A_REGION(
                0x62, Cause.BAD_REMOTE_BUFFER, (rig, far) -> rig.send(0x17, 100, RoceWire.words(far.key())));

        private final int syndrome;
        private final Cause cause;

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold nothing.
        private final BiFunction<RoceRig, RemoteRegion, List<String>> request;

        Invalid(int syndrome, Cause cause, BiFunction<RoceRig, RemoteRegion, List<String>> request) {
            this.syndrome = syndrome;
            this.cause = cause;
            this.request = request;
        }
    }

    @ParameterizedTest
    @EnumSource
    void anInvalidRequestGetsItsNakAndChangesNothing(Invalid invalid) throws Exception {
        rig.queuePair.postReceive(1, rig.memory, 0, 1024);

        assertThat(invalid.request.apply(rig, region))
                .singleElement()
                .asString()
                .endsWith("/%02x".formatted(invalid.syndrome));

        assertThat(rig.failure().cause()).isEqualTo(invalid.cause);
        assertThat(rig.completions()).containsExactly("1 WR_FLUSH_ERR");
        assertThat(rig.bytes(0, 4096)).containsOnly(0);
    }

    @Test
    void aQueuePairWithNoReadDepthRefusesReads() throws Exception {
        try (RoceRig deaf = RoceRig.connected(QueuePairOptions.defaults().withReadDepths(0, 0))) {
            assertThat(deaf.send(0x0C, 100, RoceWire.range(deaf.memory.remote(), 0, 8)))
                    .containsExactly("11@100/61");
            assertThat(deaf.failure().toString()).contains("read depth of 0");
        }
    }

    @Test
    void aRegionThatClosesInTheMiddleOfAWriteTakesNoMoreOfIt() {
        rig.send(0x06, 100, RoceWire.range(region, 0, 512), FULL);
        rig.memory.close();

        assertThat(rig.send(0x08, ASK + 1, FULL)).containsExactly("11@101/62");
        assertThat(rig.failure().toString()).contains("was closed");
    }
}
