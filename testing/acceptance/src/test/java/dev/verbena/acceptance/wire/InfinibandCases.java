package dev.verbena.acceptance.wire;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.SendBatch;
import java.time.Duration;
import java.util.stream.Stream;

/** What InfiniBand's transport has and iWARP lacks: immediate data, atomics, and waiting for a receive. */
final class InfinibandCases {
    private static final int IMMEDIATE = 0x8102_0304;
    private static final long VALUE = 0x0102_0304_0506_0708L;

    private InfinibandCases() {}

    static Stream<WireCase> all() {
        return Stream.of(
                immediate(Opcode.SEND, 0),
                immediate(Opcode.SEND, 5001),
                immediate(Opcode.WRITE, 0),
                immediate(Opcode.WRITE, 5001),
                new WireCase(
                                "atomics find the old value and leave the new",
                                InfinibandCases::count,
                                InfinibandCases::beCounted)
                        .needing(Capability.ATOMICS),
                new WireCase(
                                "an atomic is refused: MISSING_RIGHT",
                                InfinibandCases::countInVain,
                                InfinibandCases::refuseCount)
                        .needing(Capability.ATOMICS),
                new WireCase("a Send waits for its receive", InfinibandCases::sendEarly, InfinibandCases::receiveLate)
                        .needing(Capability.RETRIES));
    }

    private static WireCase immediate(Opcode opcode, int length) {
        WireCase.Half requester = side -> {
            side.connect();
            RemoteRegion far = side.takeOffer();
            SendBatch batch =
                    opcode == Opcode.SEND ? side.batch().send(1) : side.batch().write(1, far.address(), far.key());
            side.post(batch.from(side.holding(Data.of(1, length)), 0, length).immediate(IMMEDIATE));
            side.sent(1);
        };
        WireCase.Half responder = side -> {
            side.connect();
            MemoryRegion inbox = side.zeros(length + 1, Access.REMOTE_WRITE);
            side.receive(2, inbox, 0, opcode == Opcode.SEND ? length : 0);
            side.offer(inbox.remote());
            Completions done = side.received(2, length);
            assertThat(done.opcode()).isEqualTo(opcode == Opcode.SEND ? Opcode.RECEIVE : Opcode.RECEIVE_WRITE);
            assertThat(done.hasImmediate()).isTrue();
            assertThat(done.immediate()).isEqualTo(IMMEDIATE);
            Data.assertOnly(inbox, 0, Data.of(1, length));
        };
        return new WireCase("a " + opcode + " of " + length + " bytes carries immediate data", requester, responder)
                .needing(Capability.IMMEDIATE_DATA);
    }

    private static void count(Side side) throws Exception {
        side.connect();
        RemoteRegion far = side.takeOffer();
        MemoryRegion found = side.zeros(24, Access.LOCAL_WRITE);
        SendBatch batch = side.batch();
        batch.fetchAdd(1, far.address(), far.key(), 0x100).into(found, 0, 8).unsignalled();
        batch.compareSwap(2, far.address(), far.key(), VALUE, 1)
                .into(found, 8, 8)
                .unsignalled();
        side.post(batch.compareSwap(3, far.address(), far.key(), VALUE + 0x100, -VALUE)
                .into(found, 16, 8));
        side.sent(3);
        assertThat(found.memory().toArray(JAVA_LONG)).containsExactly(VALUE, VALUE + 0x100, VALUE + 0x100);
        side.meet();
    }

    private static void beCounted(Side side) throws Exception {
        side.connect();
        MemoryRegion counter = side.zeros(8, Access.REMOTE_ATOMIC);
        counter.memory().set(JAVA_LONG, 0, VALUE);
        side.offer(counter.remote());
        side.meet();
        assertThat(counter.memory().get(JAVA_LONG, 0)).isEqualTo(-VALUE);
    }

    private static void countInVain(Side side) throws Exception {
        side.connect();
        RemoteRegion far = side.takeOffer();
        side.post(side.batch().fetchAdd(17, far.address(), far.key(), 1).into(side.zeros(8, Access.LOCAL_WRITE), 0, 8));
        Verdicts.assertRefused(side, Cause.BAD_REMOTE_BUFFER);
    }

    private static void refuseCount(Side side) throws Exception {
        side.connect();
        MemoryRegion counter = side.zeros(8, Access.REMOTE_WRITE);
        side.offer(counter.remote());
        Verdicts.assertRefusesAccess(side, Opcode.FETCH_ADD, true);
        Data.assertZeros(counter.memory());
    }

    private static void sendEarly(Side side) throws Exception {
        side.connect(Side.OPTIONS.withRetries(Retries.defaults()));
        side.post(side.batch().send(1).from(side.holding(Data.of(1, 5000)), 0, 5000));
        assertThat(side.sends.await(new Completions(1), Duration.ofMillis(100))).isZero();
        side.meet();
        side.sent(1);
    }

    private static void receiveLate(Side side) throws Exception {
        side.connect(Side.OPTIONS.withRetries(Retries.defaults()));
        MemoryRegion inbox = side.zeros(5000, Access.LOCAL_WRITE);
        side.meet();
        side.receive(2, inbox, 0, 5000);
        side.received(2, 5000);
        Data.assertOnly(inbox, 0, Data.of(1, 5000));
    }
}
