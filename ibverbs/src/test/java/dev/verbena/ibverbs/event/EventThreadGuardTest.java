package dev.verbena.ibverbs.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventThreadGuardTest {
    private final List<Failure> deviceFailures = new ArrayList<>();
    private final EventThreadGuard guard = new EventThreadGuard("rxe0", deviceFailures::add);

    @Test
    void aHandlerThatThrowsFailsAloneAndTheThreadCarriesOn() throws RdmaException {
        List<Failure> failures = new ArrayList<>();

        guard.run(() -> {
            guard.deliver(failures::add, _ -> raise(new StackOverflowError()));
            guard.deliver(failures::add, _ -> raise(new OutOfMemoryError()));
        });

        assertThat(failures).extracting(Failure::cause).containsExactly(Cause.DEVICE_FAULT, Cause.DEVICE_FAULT);
        assertThat(failures.getFirst().toException()).hasMessageContaining("StackOverflowError");
        assertThat(deviceFailures).isEmpty();
        guard.checkRunning();
    }

    @Test
    void anErrorOutsideAHandlerFailsTheDeviceAndRefusesNewObjects() {
        guard.run(() -> raise(new OutOfMemoryError()));

        assertThat(deviceFailures).extracting(Failure::cause).containsExactly(Cause.DEVICE_FAULT);
        assertThatExceptionOfType(RdmaException.class)
                .isThrownBy(guard::checkRunning)
                .withMessageContaining("The event thread of rxe0 has ended");
    }

    @Test
    void aHandlerThatCannotEvenFailFailsTheDevice() {
        guard.run(() -> guard.deliver(_ -> raise(new AssertionError()), _ -> raise(new AssertionError())));

        assertThat(deviceFailures).hasSize(1);
    }

    @Test
    void aThreadThatCannotStartIsReportedWithTheReason() {
        Thread thread = new Thread(() -> {}) {
            @Override
            public void start() {
                throw new OutOfMemoryError("unable to create native thread");
            }
        };

        assertThatExceptionOfType(RdmaException.class)
                .isThrownBy(() -> guard.start(thread))
                .withMessageContaining("could not start")
                .withMessageContaining("unable to create native thread");
    }

    private static void raise(Error error) {
        throw error;
    }
}
