package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** A Write or Read that names memory which it may not touch. */
final class AccessCases {
    private static final int LENGTH = 5000;
    private static final int GUARD = 4096;
    private static final int WHOLE = GUARD + LENGTH + GUARD;

    private enum Mistake {
        UNKNOWN_KEY(false),
        STARTS_BEFORE_THE_REGION(true),
        ENDS_ONE_BYTE_OVER(true),
        MISSING_RIGHT(true),
        OTHER_DOMAIN(true),
        CLOSED_REGION(false),
        OUTSIDE_THE_GRANT(true),
        MISSING_RIGHT_OF_THE_GRANT(true),
        REVOKED_GRANT(false);

        final boolean keyExists;

        Mistake(boolean keyExists) {
            this.keyExists = keyExists;
        }
    }

    private AccessCases() {}

    static Stream<WireCase> all() {
        return Stream.of(Mistake.values())
                .flatMap(mistake -> Stream.of(
                        new WireCase(
                                "a Write is refused: " + mistake,
                                AccessCases::write,
                                side -> refuse(side, Opcode.WRITE, mistake)),
                        new WireCase(
                                "a Read is refused: " + mistake,
                                AccessCases::read,
                                side -> refuse(side, Opcode.READ, mistake))));
    }

    private static void write(Side side) throws Exception {
        side.connect();
        RemoteRegion sink = side.takeOffer();
        MemoryRegion source = side.holding(Data.of(2, (int) sink.length()));
        side.post(side.batch().write(17, sink.address(), sink.key()).from(source, 0, sink.length()));
        Verdicts.assertRefused(side, Cause.BAD_REMOTE_BUFFER);
    }

    private static void read(Side side) throws Exception {
        side.connect();
        RemoteRegion source = side.takeOffer();
        MemoryRegion sink = side.zeros(source.length(), READ_SINK);
        side.post(side.batch().read(17, source.address(), source.key()).into(sink, 0, source.length()));
        Verdicts.assertRefused(side, Cause.BAD_REMOTE_BUFFER);
        Data.assertZeros(sink.memory());
    }

    private static void refuse(Side side, Opcode opcode, Mistake mistake) throws Exception {
        side.connect();
        MemoryRegion whole = side.holding(Data.of(1, WHOLE), GRANT, LOCAL_WRITE);
        side.offer(
                opcode == Opcode.WRITE
                        ? make(side, whole, mistake, REMOTE_WRITE, REMOTE_READ)
                        : make(side, whole, mistake, REMOTE_READ, REMOTE_WRITE));

        Verdicts.assertRefusesAccess(side, opcode, mistake.keyExists);
        if (opcode == Opcode.WRITE && (mistake == Mistake.ENDS_ONE_BYTE_OVER || mistake == Mistake.OUTSIDE_THE_GRANT)) {
            // Its first frames were within bounds, and may have been placed.
            MemorySegment.copy(Data.of(1, WHOLE), GUARD, whole.memory(), JAVA_BYTE, GUARD, LENGTH);
        }
        Data.assertHolds(whole.memory(), Data.of(1, WHOLE));
    }

    private static RemoteRegion make(Side side, MemoryRegion whole, Mistake mistake, Access needed, Access other)
            throws Exception {
        MemorySegment memory = whole.memory().asSlice(GUARD, LENGTH);
        MemoryRegion region = side.domain.register(memory, needed);
        RemoteRegion remote = region.remote();
        return switch (mistake) {
            case UNKNOWN_KEY -> new RemoteRegion(remote.address(), remote.key() ^ 0x0055_0000, LENGTH);
            case STARTS_BEFORE_THE_REGION -> new RemoteRegion(remote.address() - 1, remote.key(), LENGTH);
            case ENDS_ONE_BYTE_OVER -> longer(remote);
            case MISSING_RIGHT -> side.domain.register(memory, other).remote();
            case OTHER_DOMAIN -> side.newDomain().register(memory, needed).remote();
            case CLOSED_REGION -> {
                region.close();
                yield remote;
            }
            case OUTSIDE_THE_GRANT ->
                longer(side.grant(whole, GUARD, LENGTH, needed).remote());
            case MISSING_RIGHT_OF_THE_GRANT ->
                side.grant(whole, GUARD, LENGTH, other).remote();
            case REVOKED_GRANT -> {
                Grant grant = side.grant(whole, GUARD, LENGTH, needed);
                side.post(side.batch().revoke(1, grant));
                side.sent(1);
                yield grant.remote();
            }
        };
    }

    private static RemoteRegion longer(RemoteRegion remote) {
        return new RemoteRegion(remote.address(), remote.key(), remote.length() + 1);
    }
}
