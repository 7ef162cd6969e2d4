package dev.verbena.uverbs.fault;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.Network;
import dev.verbena.testkit.inject.OccurrenceSchedule;
import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link FaultPlan} for one run. Once the device is open, it needs the group's lock. */
public final class InjectedFaults {
    /** Hears of the port's changes of state. */
    public interface PortListener {
        void onPortChanged(boolean up);
    }

    private final FaultPlan plan;
    private final long seed;
    private final LossyLink incoming;
    private final LossyLink outgoing;
    private final OccurrenceSchedule<Status> requests = new OccurrenceSchedule<>("request");
    private final OccurrenceSchedule<Integer> registrations = new OccurrenceSchedule<>("registration");

    public InjectedFaults(FaultPlan plan, long seed) {
        this.plan = plan;
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        incoming = new LossyLink(plan, random.split());
        outgoing = new LossyLink(plan, random.split());
        plan.sends().forEach(requests::schedule);
        plan.registrations().forEach(nth -> registrations.schedule(nth, nth));
    }

    public long seed() {
        return seed;
    }

    /** Whether the seed makes a difference. */
    public boolean isRandom() {
        return plan.loss() > 0 && plan.loss() < 1;
    }

    /** The network to open the device on. */
    public Network decorate(Network network) {
        return plan.affectsPackets() ? new LossyNetwork(network, incoming, outgoing) : network;
    }

    /** Starts the clock of the port's outages. */
    public void start(ProgressGroup group, PortListener listener) {
        for (FaultPlan.Outage outage : plan.outages()) {
            changePortAt(outage.start(), false, group, listener);
            if (outage.end() != null) {
                changePortAt(outage.end(), true, group, listener);
            }
        }
    }

    private void changePortAt(Duration time, boolean up, ProgressGroup group, PortListener listener) {
        Runnable change = () -> {
            incoming.setUp(up);
            outgoing.setUp(up);
            listener.onPortChanged(up);
        };
        if (time.isZero()) {
            change.run();
        } else {
            group.newTimer(change).armIn(time.toNanos());
        }
    }

    public boolean failsRequests() {
        return !plan.sends().isEmpty();
    }

    /** Counts a request of a send queue, and returns the status that it is to fail with. */
    public @Nullable Status nextRequest() {
        return requests.next();
    }

    /** Counts a registration of memory, and returns whether it is to fail. */
    public boolean nextRegistrationFails() {
        return registrations.next() != null;
    }

    /** Whether any packet has been lost or delayed on purpose, which can explain a timeout. */
    public boolean hasDisturbedPackets() {
        return incoming.lost() + outgoing.lost() + incoming.delayed() + outgoing.delayed() > 0;
    }

    public Map<String, Long> counters() {
        return Map.of(
                "injected_losses", incoming.lost() + outgoing.lost(),
                "injected_delays", incoming.delayed() + outgoing.delayed());
    }

    /** A sentence for each fault of a request or a registration whose turn never came. */
    public List<String> neverInjected() {
        List<String> lines = new ArrayList<>();
        plan.sends().forEach((nth, status) -> {
            if (nth > requests.count()) {
                lines.add(missed("send=" + nth + ":" + status, "send requests", requests));
            }
        });
        plan.registrations().stream()
                .filter(nth -> nth > registrations.count())
                .forEach(nth -> lines.add(missed("register=" + nth, "registrations", registrations)));
        return lines;
    }

    private static String missed(String spec, String counted, OccurrenceSchedule<?> schedule) {
        return "--fault " + spec + " never happened: the count of " + counted + " reached only " + schedule.count()
                + ".";
    }
}
