package dev.verbena.verbs.support;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** The Flight Recorder event types. Recordings outlive releases, so their names and fields are API. */
final class FlightEvents {
    @Name("dev.verbena.Fault")
    @Label("RDMA Fault")
    @Description("The first fault of a queue pair, port, disk login or socket")
    @Category("Verbena")
    @StackTrace(false)
    static final class FaultEvent extends Event {
        @Label("Source")
        String source = "";

        @Label("Kind")
        String kind = "";

        @Label("Cause")
        String cause = "";

        @Label("Status")
        @Nullable
        String status;

        @Label("Report")
        String report = "";
    }

    @Name("dev.verbena.Counter")
    @Label("RDMA Counter")
    @Description("A counter that is not zero, of a device, SRP target or SRP initiator")
    @Category("Verbena")
    @Period("10 s")
    @StackTrace(false)
    static final class CounterEvent extends Event {
        @Label("Source")
        String source = "";

        @Label("Name")
        String name = "";

        @Label("Value")
        long value;
    }

    private FlightEvents() {}

    /** Registering an event starts much of the recorder, which would slow the start of every program that has none. */
    static void awaitRecorder(Set<FlightRecording.Counted> watched, AtomicBoolean isUp) {
        FlightRecorder.addListener(new FlightRecorderListener() {
            @Override
            public void recorderInitialized(FlightRecorder recorder) {
                FlightRecorder.register(FaultEvent.class);
                FlightRecorder.addPeriodicEvent(CounterEvent.class, () -> watched.forEach(FlightEvents::counters));
                isUp.set(true);
            }
        });
    }

    static void fault(String source, String kind, Failure failure) {
        FaultEvent event = new FaultEvent();
        if (event.isEnabled()) {
            event.source = source;
            event.kind = kind;
            event.cause = failure.cause().id();
            event.status = failure.status().map(Status::name).orElse(null);
            event.report = failure.toString();
            event.commit();
        }
    }

    static void counters(FlightRecording.Counted counted) {
        if (!new CounterEvent().isEnabled()) {
            return;
        }
        counted.counters.get().forEach((name, value) -> {
            if (value != 0) {
                CounterEvent event = new CounterEvent();
                event.source = counted.source;
                event.name = name;
                event.value = value;
                event.commit();
            }
        });
    }
}
