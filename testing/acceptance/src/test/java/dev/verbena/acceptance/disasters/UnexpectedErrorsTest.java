package dev.verbena.acceptance.disasters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UnexpectedErrorsTest {
    private final Logger logger = Logger.getLogger("dev.verbena");
    private final List<Throwable> logged = new ArrayList<>();

    @BeforeEach
    void keepWhatIsLogged() {
        logger.setFilter(entry -> !logged.add(entry.getThrown()));
    }

    @AfterEach
    void logAgain() {
        logger.setFilter(null);
    }

    @Test
    void aBrokenInvariantIsABugWithItsStackTrace() {
        IllegalStateException bug = new IllegalStateException("The queue is full");

        assertThat(UnexpectedErrors.toFailure("It failed", bug).toString())
                .contains("[driver-bug]", "The queue is full", "UnexpectedErrorsTest.java");
        assertThat(logged).containsExactly(bug);
    }

    @Test
    void aClosedResourceAndALackOfMemoryAreNoBugs() {
        assertThat(UnexpectedErrors.toFailure("It failed", new ClosedResourceException("The region is closed"))
                        .cause())
                .isEqualTo(Cause.CLOSED);
        assertThat(UnexpectedErrors.toFailure("It failed", new OutOfMemoryError("Java heap space"))
                        .cause())
                .isEqualTo(Cause.RESOURCE_LIMIT);
        assertThat(logged).isEmpty();
    }

    @Test
    void aLoggerThatFailsDoesNotHideTheFailure() {
        logger.setFilter(_ -> {
            throw new NoClassDefFoundError("java/time/zone/ZoneRulesProvider");
        });

        assertThat(UnexpectedErrors.toFailure("It failed", new AssertionError("expected by this test"))
                        .cause())
                .isEqualTo(Cause.DRIVER_BUG);
    }
}
