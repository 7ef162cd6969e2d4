package dev.verbena.sdp.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Two ends that follow {@link SdpCredits}, with messages in flight and readers that come and go at random. */
class SdpCreditsTest {
    private enum Kind {
        DATA,
        CONTROL,
        UPDATE
    }

    private record Message(Kind kind, int sequence, int acknowledges, int buffers) {}

    private static final class End {
        final Queue<Message> inFlight = new ArrayDeque<>();
        final SdpCredits credits;
        int posted;
        int unread;
        int dataToSend;
        int controlToSend;

        End(int buffers, int peerBuffers, int firstSequence) {
            credits = new SdpCredits(buffers, peerBuffers, firstSequence);
            posted = buffers;
        }

        void advance() {
            for (; dataToSend > 0 && credits.allowData(); dataToSend--) {
                send(Kind.DATA);
            }
            for (; controlToSend > 0 && credits.allowControl(); controlToSend--) {
                send(Kind.CONTROL);
            }
            if (credits.isUpdateDue(posted)) {
                send(Kind.UPDATE);
            }
        }

        private void send(Kind kind) {
            inFlight.add(new Message(kind, credits.onSend(posted), credits.received(), posted));
        }

        void receiveFrom(End peer) throws SdpViolation {
            Message message = peer.inFlight.poll();
            if (message != null) {
                assertThat(posted).as("receives posted").isPositive();
                credits.onReceive(
                        message.sequence(), message.acknowledges(), message.buffers(), message.kind() == Kind.UPDATE);
                int held = message.kind() == Kind.DATA ? 1 : 0;
                posted -= held;
                unread += held;
            }
        }

        void read(int most) {
            int count = Math.min(most, unread);
            unread -= count;
            posted += count;
        }
    }

    @Property(tries = 500, seed = "6")
    void neverOverrunNorDeadlockNorPingPong(
            @ForAll long seed,
            @ForAll @IntRange(min = 8, max = 40) int buffers,
            @ForAll @IntRange(min = 8, max = 40) int peerBuffers,
            @ForAll boolean wrapping)
            throws SdpViolation {
        SplittableRandom random = new SplittableRandom(seed);
        int first = wrapping ? (random.nextBoolean() ? -20 : Integer.MAX_VALUE - 20) : 0;
        End[] ends = {new End(buffers, peerBuffers, first), new End(peerBuffers, buffers, first)};
        int readOdds = random.nextInt(1, 40);
        for (int step = random.nextInt(600); step > 0; step--) {
            int side = random.nextInt(2);
            End end = ends[side];
            switch (random.nextInt(8)) {
                case 0 -> end.dataToSend += random.nextInt(5);
                case 1 -> end.controlToSend += random.nextInt(2);
                case 2 -> end.read(random.nextInt(readOdds) == 0 ? random.nextInt(10) : 0);
                case 3, 4 -> end.advance();
                default -> end.receiveFrom(ends[1 - side]);
            }
        }

        settle(ends, 0);
        assertThat(ends).as("with no reader").allMatch(end -> end.controlToSend == 0);
        settle(ends, Integer.MAX_VALUE);
        assertThat(ends).as("with readers").allMatch(end -> end.dataToSend == 0);
    }

    /** In lockstep, which is where updates cross and call for each other. */
    private static void settle(End[] ends, int reads) throws SdpViolation {
        for (int round = 0; round < 5000; round++) {
            for (End end : ends) {
                end.read(reads);
                end.advance();
            }
            if (ends[0].inFlight.isEmpty() && ends[1].inFlight.isEmpty()) {
                return;
            }
            ends[0].receiveFrom(ends[1]);
            ends[1].receiveFrom(ends[0]);
        }
        throw new AssertionError("The ends never fall silent");
    }

    @Test
    void anEndWithOnlyItsReserveLeftDoesNotAnswerAnUpdateWithAnother() throws SdpViolation {
        SdpCredits credits = new SdpCredits(2, 16);

        credits.onReceive(1, 0, 16, true);
        assertThat(credits.isUpdateDue(2)).isFalse();

        credits.onReceive(2, 0, 16, true);
        assertThat(credits.isUpdateDue(2))
                .as("once the peer has no credit at all")
                .isTrue();
    }

    @Test
    void aPeerWithFewBuffersCanStillBeSentData() {
        assertThat(new SdpCredits(16, 3).allowData()).isTrue();
    }

    @Test
    void aMessageWithoutCreditIsAViolation() throws SdpViolation {
        SdpCredits credits = new SdpCredits(1, 16);
        credits.onReceive(1, 0, 16, true);

        assertThatThrownBy(() -> credits.onReceive(2, 0, 16, true)).hasMessageContaining("without a credit");
    }
}
