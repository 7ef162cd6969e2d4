package dev.verbena.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import org.junit.jupiter.api.Test;

class FailureTest {
    private static final Failure REFUSED = Failure.of(
                    Cause.BAD_REMOTE_BUFFER,
                    "RDMA write 17 to 192.0.2.7:7471 failed",
                    "It covered 64 bytes at 0x7f3a10000ff0 under key 0x5a01c3.",
                    "The peer answered \"base or bounds violation\".")
            .withStatus(Status.REM_ACCESS_ERR);

    @Test
    void theReportGivesTheFaultTheFactsTheFlushesAndTheAdvice() {
        assertThat(REFUSED.withFlushed(31)).hasToString("""
                RDMA write 17 to 192.0.2.7:7471 failed: REM_ACCESS_ERR [bad-remote-buffer]
                  It covered 64 bytes at 0x7f3a10000ff0 under key 0x5a01c3. The peer answered "base or bounds violation".
                  31 later requests were flushed because of it.
                  Check the length that the peer advertised, and that it has not closed the region.""");
    }

    @Test
    void theReportLeavesOutWhatIsNotKnown() {
        assertThat(Failure.of(Cause.TIMED_OUT, "Nothing came").withAdvice("Wait longer."))
                .hasToString("Nothing came [timed-out]\n  Wait longer.");
    }

    @Test
    void oneFlushIsToldInTheSingular() {
        assertThat(REFUSED.withFlushed(1).toString()).contains("1 later request was flushed");
    }

    @Test
    void anExceptionCarriesTheReportEvenThroughSerialization() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(REFUSED.toException());
        }

        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            RdmaException copy = (RdmaException) in.readObject();
            assertThat(copy).hasMessage(REFUSED.toString());
            assertThat(copy.failure()).hasToString(REFUSED.toString());
        }
    }
}
