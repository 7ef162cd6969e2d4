package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.Status;
import java.util.stream.Stream;

/** How a connection begins and ends. */
final class ConnectionCases {
    private ConnectionCases() {}

    static Stream<WireCase> all() {
        return Stream.of(
                new WireCase(
                        "the most private data goes each way", ConnectionCases::introduce, ConnectionCases::introduce),
                new WireCase("a rejection carries its reason", ConnectionCases::reject, ConnectionCases::reject),
                new WireCase("either end may speak first", ConnectionCases::speakFirst, ConnectionCases::hearFirst),
                new WireCase("a disconnect flushes both ends", ConnectionCases::hangUp, ConnectionCases::awaitHangUp));
    }

    private static void introduce(Side side) throws Exception {
        byte[] question = most(side, 1, Limit.CONNECT_DATA_BYTES);
        byte[] answer = most(side, 2, Limit.ACCEPT_DATA_BYTES);
        side.create(Side.OPTIONS);
        if (side.calls) {
            side.call(question);
            assertThat(side.queuePair.privateData()).isEqualTo(answer);
        } else {
            ConnectionRequest caller = side.takeCaller();
            assertThat(caller.privateData()).isEqualTo(question);
            caller.accept(side.queuePair, answer);
        }
    }

    private static void reject(Side side) throws Exception {
        byte[] reason = most(side, 3, Limit.REJECT_DATA_BYTES);
        if (side.calls) {
            side.create(Side.OPTIONS);
            RejectedException rejection = catchThrowableOfType(RejectedException.class, () -> side.call(new byte[0]));
            assertThat(rejection.failure().cause()).isEqualTo(Cause.CONNECTION_REJECTED);
            assertThat(rejection.privateData()).isEqualTo(reason);
        } else {
            side.takeCaller().reject(reason);
        }
    }

    private static byte[] most(Side side, int seed, Limit limit) {
        return Data.of(seed, (int) side.device.info().limit(limit));
    }

    private static void speakFirst(Side side) throws Exception {
        side.create(Side.OPTIONS);
        connectSilently(side);
        side.post(side.batch().send(1).from(side.holding(Data.of(1, 100)), 0, 100));
        side.sent(1);
    }

    private static void hearFirst(Side side) throws Exception {
        side.create(Side.OPTIONS);
        MemoryRegion inbox = side.zeros(100, LOCAL_WRITE);
        side.receive(1, inbox, 0, 100);
        connectSilently(side);
        side.received(1, 100);
        Data.assertOnly(inbox, 0, Data.of(1, 100));
    }

    private static void connectSilently(Side side) throws Exception {
        if (side.calls) {
            side.call(new byte[0]);
        } else {
            side.takeCaller().accept(side.queuePair, new byte[0]);
        }
        side.meet();
    }

    private static void hangUp(Side side) throws Exception {
        side.connect();
        MemoryRegion buffer = side.holding(Data.of(1, 100), LOCAL_WRITE);
        side.receive(2, buffer, 0, 100);
        side.meet();
        side.post(side.batch().send(1).from(buffer, 0, 100));
        side.sent(1);
        side.queuePair.disconnect();
        assertFlushed(side);
    }

    private static void awaitHangUp(Side side) throws Exception {
        side.connect();
        MemoryRegion inbox = side.zeros(200, LOCAL_WRITE);
        side.receive(1, inbox, 0, 100);
        side.receive(2, inbox, 100, 100);
        side.meet();
        side.received(1, 100);
        assertFlushed(side);
        Data.assertOnly(inbox, 0, Data.of(1, 100));
    }

    private static void assertFlushed(Side side) throws Exception {
        assertThat(side.next(side.receives, 2).status()).isEqualTo(Status.WR_FLUSH_ERR);
        side.assertEnds(Cause.DISCONNECTED);
    }
}
