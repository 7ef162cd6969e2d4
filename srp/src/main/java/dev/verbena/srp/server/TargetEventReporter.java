package dev.verbena.srp.server;

import dev.verbena.srp.server.event.TargetEventSink;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.FlightRecording;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Counts the target's events, and passes each to the application's observer. An exception from the observer is only
 * logged.
 */
final class TargetEventReporter implements TargetEventSink {
    private static final System.Logger LOG = System.getLogger(SrpTarget.class.getName());

    private final String target;
    private final Consumer<TargetEvent> observer;
    private final Map<TargetEvent.Kind, Long> counts = new ConcurrentHashMap<>();

    TargetEventReporter(String target, Consumer<TargetEvent> observer) {
        this.target = target;
        this.observer = observer;
    }

    static void log(TargetEvent event) {
        boolean routine = event.kind() == TargetEvent.Kind.LOGIN || event.kind() == TargetEvent.Kind.LOGOUT;
        LOG.log(routine ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING, event);
    }

    @Override
    public void onLogin(InetSocketAddress initiator, String text) {
        report(new TargetEvent(TargetEvent.Kind.LOGIN, initiator, text, null));
    }

    @Override
    public void onLoginRejected(InetSocketAddress initiator, String text) {
        report(new TargetEvent(TargetEvent.Kind.REFUSED, initiator, text, null));
    }

    @Override
    public void onLogout(InetSocketAddress initiator, String text) {
        report(new TargetEvent(TargetEvent.Kind.LOGOUT, initiator, text, null));
    }

    @Override
    public void onAbort(InetSocketAddress initiator, String text) {
        report(new TargetEvent(TargetEvent.Kind.ABORT, initiator, text, null));
    }

    @Override
    public void onDiskError(InetSocketAddress initiator, String text) {
        report(new TargetEvent(TargetEvent.Kind.DISK_ERROR, initiator, text, null));
    }

    @Override
    public void onFault(InetSocketAddress initiator, String text, Failure failure) {
        report(new TargetEvent(TargetEvent.Kind.FAULT, initiator, text, failure));
    }

    Map<String, Long> counters() {
        Map<String, Long> counters = new LinkedHashMap<>();
        for (TargetEvent.Kind kind : TargetEvent.Kind.values()) {
            counters.put(counterOf(kind), counts.getOrDefault(kind, 0L));
        }
        return Collections.unmodifiableMap(counters);
    }

    private static String counterOf(TargetEvent.Kind kind) {
        return kind == TargetEvent.Kind.REFUSED ? "refusals" : kind.name().toLowerCase(Locale.ROOT) + "s";
    }

    private void report(TargetEvent event) {
        counts.merge(event.kind(), 1L, Long::sum);
        event.failure().ifPresent(failure -> FlightRecording.fault(target, "CHANNEL_LOST", failure));
        try {
            observer.accept(event);
        } catch (RuntimeException | Error e) {
            UnexpectedErrors.log("The observer threw on: " + event, e);
        }
    }
}
