package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.MemoryRegion;

/** Two queue pairs that are connected to each other. */
public record Pair(End client, End server) {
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
