package dev.verbena.srp.server;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.Recordings;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Counts events and tells the observer, and keeps its exceptions from the target. */
final class Reporter {
    private static final System.Logger LOG = System.getLogger(SrpTarget.class.getName());

    private final String target;
    private final Consumer<TargetEvent> observer;
    private final Map<TargetEvent.Kind, Long> counts = new ConcurrentHashMap<>();

    Reporter(String target, Consumer<TargetEvent> observer) {
        this.target = target;
        this.observer = observer;
    }

    static void log(TargetEvent event) {
        boolean routine = event.kind() == TargetEvent.Kind.LOGIN || event.kind() == TargetEvent.Kind.LOGOUT;
        LOG.log(routine ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING, event);
    }

    void tell(TargetEvent.Kind kind, InetSocketAddress initiator, String text) {
        tell(new TargetEvent(kind, initiator, text, null));
    }

    void tellFault(InetSocketAddress initiator, String text, Failure failure) {
        tell(new TargetEvent(TargetEvent.Kind.FAULT, initiator, text, failure));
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

    private void tell(TargetEvent event) {
        counts.merge(event.kind(), 1L, Long::sum);
        event.failure().ifPresent(failure -> Recordings.fault(target, "CHANNEL_LOST", failure));
        try {
            observer.accept(event);
        } catch (RuntimeException | Error e) {
            UnexpectedErrors.log("The observer threw on: " + event, e);
        }
    }
}
