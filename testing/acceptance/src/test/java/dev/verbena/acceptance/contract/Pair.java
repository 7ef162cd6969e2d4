package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.RXE_RAISES_NO_EVENT;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.acceptance.contract.KernelFault.SIW_OMITS_EVENTS;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;

/** Two queue pairs that are connected to each other. */
public record Pair(End client, End server) {
    /** Asserts that the server ended the connection because the client named memory that it may not touch. */
    Failure assertAccessRefused() throws InterruptedException {
        client.assertEnds(Cause.BAD_REMOTE_BUFFER, SIW_HIDES_TERMINATES);
        return server.assertEnds(Cause.BAD_REMOTE_BUFFER, RXE_RAISES_NO_EVENT, SIW_OMITS_EVENTS);
    }

    /** Asserts that a message gets through. Neither end may have a request outstanding. */
    public void assertWorks() throws Exception {
        try (MemoryRegion message = client.random(100);
                MemoryRegion inbox = server.zeros(100, LOCAL_WRITE)) {
            server.receive(901, inbox);
            client.send(902, message);
            client.sent(902);
            server.received(901);
            assertThat(Bytes.of(inbox)).isEqualTo(Bytes.of(message));
        }
    }
}
