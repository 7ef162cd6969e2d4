package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Status;
import java.util.stream.Stream;

/** A Send that finds no receive, or one that is too short. */
final class ReceiveFaultCases {
    private static final int SPARE = 100;

    private ReceiveFaultCases() {}

    static Stream<WireCase> all() {
        return Stream.of(noReceive(0), noReceive(5000), tooLong(0), tooLong(5000));
    }

    private static WireCase noReceive(int length) {
        return new WireCase(
                "a Send of " + length + " bytes finds no receive",
                side -> send(side, length, Cause.NO_RECEIVE_POSTED),
                side -> {
                    side.connect();
                    side.meet();
                    Verdicts.assertMissesReceive(side);
                });
    }

    private static WireCase tooLong(int room) {
        return new WireCase(
                "a Send is one byte too long for a receive of " + room,
                side -> send(side, room + 1, Cause.MESSAGE_TOO_LONG),
                side -> receiveTooLittle(side, room));
    }

    private static void send(Side side, int length, Cause cause) throws Exception {
        side.connect();
        MemoryRegion message = side.zeros(length + 1);
        message.memory().fill((byte) 1);
        side.meet();
        side.post(side.batch().send(17).from(message, 0, length));
        Verdicts.assertRefused(side, cause);
    }

    private static void receiveTooLittle(Side side, int room) throws Exception {
        side.connect();
        MemoryRegion inbox = side.zeros(room + SPARE, LOCAL_WRITE);
        side.receive(1, inbox, 0, room);
        side.receive(2, inbox, room, SPARE);
        side.meet();

        assertThat(side.next(side.receives, 1).status())
                .isEqualTo(side.isRxe() ? Status.LOC_QP_OP_ERR : Status.LOC_LEN_ERR);
        assertThat(side.next(side.receives, 2).status()).isEqualTo(Status.WR_FLUSH_ERR);
        side.assertEnds(side.isRxe() ? Cause.MALFORMED_WORK_REQUEST : Cause.MESSAGE_TOO_LONG);
        Data.assertZeros(inbox.memory().asSlice(room));
    }
}
