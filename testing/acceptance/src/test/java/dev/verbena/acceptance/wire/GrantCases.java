package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.util.stream.Stream;

/** Grants that the responder opens, and that it or the requester shuts. */
final class GrantCases {
    private static final int ROUNDS = 3;
    private static final int LENGTH = 5000;

    private GrantCases() {}

    static Stream<WireCase> all() {
        return Stream.of(
                new WireCase("a grant is written, read, revoked and opened again", GrantCases::use, GrantCases::reopen),
                invalidation(0),
                invalidation(70_001));
    }

    private static void use(Side side) throws Exception {
        side.connect();
        for (int round = 0; round < ROUNDS; round++) {
            RemoteRegion part = side.takeOffer();
            MemoryRegion copy = side.zeros(LENGTH, READ_SINK);
            SendBatch batch = side.batch();
            batch.write(1, part.address(), part.key()).from(side.holding(Data.of(round, LENGTH)), 0, LENGTH);
            side.post(batch.read(2, part.address(), part.key()).into(copy, 0, LENGTH));
            side.sent(1);
            side.sent(2);
            Data.assertOnly(copy, 0, Data.of(round, LENGTH));
            side.meet();
        }
    }

    private static void reopen(Side side) throws Exception {
        side.connect();
        MemoryRegion region = side.zeros(2 * LENGTH, GRANT, LOCAL_WRITE);
        Grant grant = side.queuePair.createGrant();
        for (int round = 0; round < ROUNDS; round++) {
            int offset = 1 + 1000 * round;
            side.post(side.batch().grant(1, grant, region, offset, LENGTH, REMOTE_READ, REMOTE_WRITE));
            side.sent(1);
            side.offer(grant.remote());
            side.meet();
            side.post(side.batch().revoke(2, grant));
            side.sent(2);
            Data.assertOnly(region, offset, Data.of(round, LENGTH));
            region.memory().fill((byte) 0);
        }
    }

    private static WireCase invalidation(int length) {
        return new WireCase(
                        "a Send with Invalidate of " + length + " bytes shuts the grant",
                        side -> invalidate(side, length),
                        side -> loseGrant(side, length))
                .needing(Capability.REMOTE_INVALIDATION);
    }

    private static void invalidate(Side side, int length) throws Exception {
        side.connect();
        RemoteRegion part = side.takeOffer();
        SendBatch batch = side.batch();
        batch.write(1, part.address(), part.key()).from(side.holding(Data.of(1, LENGTH)), 0, LENGTH);
        side.post(batch.sendInvalidating(2, part.key()).from(side.holding(Data.of(2, length)), 0, length));
        side.sent(1);
        side.sent(2);
        side.meet();

        side.post(batch.write(17, part.address(), part.key()).from(side.holding(Data.of(3, LENGTH)), 0, LENGTH));
        Verdicts.assertRefused(side, Cause.BAD_REMOTE_BUFFER);
    }

    private static void loseGrant(Side side, int length) throws Exception {
        side.connect();
        MemoryRegion region = side.zeros(2 * LENGTH, GRANT, LOCAL_WRITE);
        MemoryRegion inbox = side.zeros(length + 1, LOCAL_WRITE);
        Grant grant = side.grant(region, 100, LENGTH, REMOTE_WRITE);
        side.receive(1, inbox, 0, length);
        side.offer(grant.remote());

        Completions done = side.received(1, length);
        // siw shuts the key, but does not say so to a program.
        if (side.has(Capability.REMOTE_INVALIDATION)) {
            assertThat(done.invalidated()).isTrue();
            assertThat(done.invalidatedKey()).isEqualTo(grant.key());
        }
        Data.assertOnly(inbox, 0, Data.of(2, length));
        side.meet();

        Verdicts.assertRefusesAccess(side, Opcode.WRITE, true);
        Data.assertOnly(region, 100, Data.of(1, LENGTH));
    }
}
