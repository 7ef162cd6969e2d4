package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;

/**
 * What a script did.
 *
 * @param report what {@code --report} wrote, or a missing node
 */
public record Outcome(String script, int status, String out, String err, JsonNode report) {
    public Outcome assertStatus(int expected) {
        assertThat(status).as("the status of %s", this).isEqualTo(expected);
        return this;
    }

    /** The status is 0, and the run's own device sent at least this many bytes. */
    public Outcome assertSuccessAndSent(long leastBytes) {
        assertStatus(0);
        assertThat(counter("bytes_sent")).as("the bytes sent by %s", this).isGreaterThanOrEqualTo(leastBytes);
        return this;
    }

    public long counter(String name) {
        JsonNode counter = report.path("counters").path(name);
        assertThat(counter.isNumber())
                .as("that %s is counted by %s", name, this)
                .isTrue();
        return counter.asLong();
    }

    @Override
    public String toString() {
        return script + "\n--- status " + status + ", output:\n" + out + "--- errors:\n" + err + "--- report:\n"
                + report;
    }
}
