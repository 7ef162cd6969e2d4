package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.RXE_IGNORES_WINDOW_BOUNDS;
import static dev.verbena.acceptance.contract.KernelFault.RXE_RAISES_NO_EVENT;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.acceptance.contract.KernelFault.SIW_OMITS_EVENTS;
import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A Write or Read that names memory which it may not touch. */
class RemoteAccessTest extends DataContract {
    private static final int LENGTH = 20_000;
    private static final int GUARD = 4096;

    enum Mistake {
        UNKNOWN_KEY,
        STARTS_BEFORE_THE_REGION,
        STARTS_AT_THE_END,
        ADDRESS_WRAPS,
        MISSING_RIGHT,
        OTHER_DOMAIN,
        CLOSED_REGION,
        OUTSIDE_THE_GRANT,
        MISSING_RIGHT_OF_THE_GRANT,
        REVOKED_GRANT,
        INVALIDATED_GRANT,
        CLOSED_GRANT,
        EARLIER_KEY_OF_THE_GRANT,
        GRANT_OF_A_CLOSED_REGION,
        GRANT_OF_ANOTHER_QUEUE_PAIR
    }

    private Pair pair;
    private Pair bystander;
    private MemorySegment guarded;
    private MemorySegment memory;
    private byte[] before;

    @BeforeEach
    void connect() throws Exception {
        guarded = fabric.own(Arena.ofShared()).allocateFrom(JAVA_BYTE, Bytes.random(1, GUARD + LENGTH + GUARD));
        memory = guarded.asSlice(GUARD, LENGTH);
        before = guarded.toArray(JAVA_BYTE);
        pair = fabric.pair();
        bystander = fabric.pair();
        pair.assertWorks();
        bystander.assertWorks();
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedWriteEndsItsConnectionAndChangesNothing(Mistake mistake) throws Exception {
        RemoteRegion target = make(mistake, REMOTE_WRITE, REMOTE_READ);

        pair.client().write(17, pair.client().random(LENGTH), target);

        assertRefused("write 17");
        Done done = Done.next(pair.client().sends());
        assertThat(done.id()).isEqualTo(17);
        Status refused = fabric.suffers(SIW_HIDES_TERMINATES) ? Status.WR_FLUSH_ERR : Status.REM_ACCESS_ERR;
        assertThat(done.status()).isIn(fabric.isIwarp() ? List.of(Status.SUCCESS, refused) : List.of(refused));
        assertThat(guarded.toArray(JAVA_BYTE)).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedReadEndsItsConnectionAndRevealsNothing(Mistake mistake) throws Exception {
        RemoteRegion source = make(mistake, REMOTE_READ, REMOTE_WRITE);
        MemoryRegion sink = pair.client().zeros(LENGTH, READ_SINK);

        pair.client().read(17, source, sink);

        pair.client().readRefused(17).assertMoved(Opcode.READ, 0);
        assertRefused("read 17");
        assertThat(Bytes.of(sink)).isEqualTo(new byte[LENGTH]);
    }

    @Test
    void aWriteThatRunsOneByteOverChangesNothingBeyondTheRegion() throws Exception {
        RemoteRegion remote = register(REMOTE_WRITE).remote();

        pair.client().write(17, pair.client().zeros(LENGTH + 1), at(remote, 0, LENGTH + 1));

        assertRefused("write 17");
        assertThat(guarded.asSlice(GUARD + LENGTH).toArray(JAVA_BYTE))
                .isEqualTo(Arrays.copyOfRange(before, GUARD + LENGTH, before.length));
    }

    @Test
    void aReadThatRunsOneByteOverIsRefusedAndBothEndsTellWhatTheyKnow() throws Exception {
        RemoteRegion remote = register(REMOTE_READ).remote();

        pair.client().read(17, at(remote, 0, LENGTH + 1), pair.client().zeros(LENGTH + 1, READ_SINK));

        assertRefused("read 17");
        if (!fabric.suffers(SIW_HIDES_TERMINATES)) {
            assertThat(pair.client().awaitEnd().toString())
                    .contains(
                            "[bad-remote-buffer]",
                            at(remote, 0, LENGTH + 1).toString(),
                            Cause.BAD_REMOTE_BUFFER.advice());
        }
        if (fabric.has(Capability.DETAILED_FAILURES)) {
            assertThat(refusal()).contains(LENGTH + " bytes", Long.toHexString(remote.address()));
        }
    }

    @ParameterizedTest
    @CsvSource({"MISSING_RIGHT, REMOTE_WRITE", "CLOSED_REGION, closed", "REVOKED_GRANT, revoked", "OTHER_DOMAIN, domain"
    })
    void theRefusingEndSaysWhatWasWrong(Mistake mistake, String word) throws Exception {
        fabric.assume(Capability.DETAILED_FAILURES);
        RemoteRegion target = make(mistake, REMOTE_WRITE, REMOTE_READ);

        pair.client().write(17, pair.client().random(LENGTH), target);

        assertThat(refusal()).contains(word, Integer.toHexString(target.key()));
    }

    private String refusal() throws InterruptedException {
        Failure failure = pair.server().assertEnds(Cause.BAD_REMOTE_BUFFER);
        return failure.summary() + " " + failure.facts();
    }

    private void assertRefused(String request) throws Exception {
        pair.client().assertRefused(Cause.BAD_REMOTE_BUFFER, Status.REM_ACCESS_ERR, request);
        pair.assertAccessRefused();
        if (!fabric.suffers(RXE_RAISES_NO_EVENT) && !fabric.suffers(SIW_OMITS_EVENTS)) {
            assertThat(pair.server()
                            .eventsUntil(AsyncEvent.Kind.QP_ACCESS_ERR)
                            .getLast()
                            .failure()
                            .map(Failure::cause))
                    .contains(Cause.BAD_REMOTE_BUFFER);
        }
        bystander.assertWorks();
    }

    private RemoteRegion make(Mistake mistake, Access needed, Access other) throws Exception {
        End server = pair.server();
        MemoryRegion region = register(needed, GRANT, LOCAL_WRITE);
        RemoteRegion remote = region.remote();
        return switch (mistake) {
            case UNKNOWN_KEY -> new RemoteRegion(remote.address(), ~remote.key(), LENGTH);
            case STARTS_BEFORE_THE_REGION -> at(remote, -1, LENGTH);
            case STARTS_AT_THE_END -> at(remote, LENGTH, 1);
            case ADDRESS_WRAPS -> new RemoteRegion(-8, remote.key(), 64);
            case MISSING_RIGHT -> register(other).remote();
            case OTHER_DOMAIN ->
                fabric.server().createDomain().register(memory, needed).remote();
            case CLOSED_REGION -> {
                region.close();
                yield remote;
            }
            case OUTSIDE_THE_GRANT -> {
                fabric.assumeNo(RXE_IGNORES_WINDOW_BOUNDS);
                yield at(server.grant(region, 100, 100, needed).remote(), 1, 100);
            }
            case MISSING_RIGHT_OF_THE_GRANT ->
                server.grant(region, 0, LENGTH, other).remote();
            case GRANT_OF_ANOTHER_QUEUE_PAIR -> {
                fabric.assume(Capability.MEMORY_WINDOWS);
                yield bystander.server().grant(region, 0, LENGTH, needed).remote();
            }
            default -> shut(mistake, server.grant(region, 0, LENGTH, needed), region, needed);
        };
    }

    /** Ends an open grant in one of the ways that there are, and returns what the peer had been told. */
    private RemoteRegion shut(Mistake how, Grant grant, MemoryRegion region, Access right) throws Exception {
        End server = pair.server();
        RemoteRegion told = grant.remote();
        switch (how) {
            case REVOKED_GRANT -> {
                End.post(server.batch().revoke(1, grant));
                server.sent(1);
            }
            case INVALIDATED_GRANT -> {
                fabric.assume(Capability.REMOTE_INVALIDATION);
                server.receive(1, region);
                End.post(pair.client().batch().sendInvalidating(2, grant.key()));
                pair.client().sent(2);
            }
            case EARLIER_KEY_OF_THE_GRANT -> {
                End.post(server.batch().revoke(1, grant).grant(2, grant, region, 0, LENGTH, right));
                server.sent(1);
                server.sent(2);
            }
            case CLOSED_GRANT -> grant.close();
            case GRANT_OF_A_CLOSED_REGION -> region.close();
            default -> throw new IllegalArgumentException(how + " shuts no grant");
        }
        return told;
    }

    private MemoryRegion register(Access... access) throws RdmaException {
        return fabric.server().register(memory, access);
    }

    private static RemoteRegion at(RemoteRegion remote, long offset, long length) {
        return new RemoteRegion(remote.address() + offset, remote.key(), length);
    }
}
