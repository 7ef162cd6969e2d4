package dev.verbena.uverbs.fault;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbPacketFilter;
import dev.verbena.testkit.inject.OccurrenceSchedule;
import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link FaultPlan} for one run. Once the device is open, it needs the group's lock. */
public final class InjectedFaults {
    private final FaultPlan plan;
    private final long seed;
    private final PacketFaults packets;
    private final OccurrenceSchedule<Status> requests = new OccurrenceSchedule<>("request");
    private final OccurrenceSchedule<Integer> registrations = new OccurrenceSchedule<>("registration");
    private boolean portWasDown;

    public InjectedFaults(FaultPlan plan, long seed) {
        this.plan = plan;
        this.seed = seed;
        packets = new PacketFaults(plan, seed);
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

    public boolean affectsPackets() {
        return plan.loss() > 0 || plan.delay().isPositive();
    }

    public IbPacketFilter packetFilter() {
        return packets;
    }

    /** The outages' times count from now. */
    public void scheduleOutages(IbDevice device) {
        for (FaultPlan.Outage outage : plan.outages()) {
            changePortAt(outage.start(), false, device);
            if (outage.end() != null) {
                changePortAt(outage.end(), true, device);
            }
        }
    }

    private void changePortAt(Duration time, boolean active, IbDevice device) {
        Runnable change = () -> {
            portWasDown = true;
            device.setPortActive(active);
        };
        if (time.isZero()) {
            change.run();
        } else {
            device.group().newTimer(change).armIn(time.toNanos());
        }
    }

    /** Counts a request of a send queue, and returns the status that it is to fail with. */
    public @Nullable Status nextRequest() {
        return plan.sends().isEmpty() ? null : requests.next();
    }

    /** Counts a registration of memory, and returns whether it is to fail. */
    public boolean nextRegistrationFails() {
        return registrations.next() != null;
    }

    /** Whether any packet has been lost or delayed on purpose, which can explain a timeout. */
    public boolean hasDisturbedPackets() {
        return portWasDown || packets.lost() > 0 || packets.delayed() > 0;
    }

    public Map<String, Long> counters() {
        return Map.of("injected_losses", packets.lost(), "injected_delays", packets.delayed());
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
