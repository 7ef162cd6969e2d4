package dev.verbena.soft.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** One run of checked {@link Traffic} between two devices whose transport is a byte stream: iWARP or {@code shm}. */
public final class StreamRun {
    private static final byte[] NOTHING = {};

    /** What a run came to. The causes are those of both ends. */
    public record Outcome(Set<Cause> causes, boolean struck, long bytes, List<String> log) {}

    /** Sets faults on the two directions of the connection. */
    public interface Damage {
        void apply(SimulatedPipe fromCaller, SimulatedPipe toCaller);
    }

    private StreamRun() {}

    /** The MPA revision and the size of frames are seeded, and the other options are those given. */
    public static Outcome run(
            Simulation simulation, DeviceOptions base, SplittableRandom random, int maxLength, Damage damage)
            throws Exception {
        List<SimulatedPipe> pipes = new ArrayList<>();
        simulation.onConnect((fromCaller, toCaller) -> {
            pipes.addAll(List.of(fromCaller, toCaller));
            damage.apply(fromCaller, toCaller);
        });
        DeviceOptions options = base.withMpaRevision(random.nextInt(1, 3))
                .withFrameBytes(random.nextBoolean() ? 64_768 : random.nextInt(128, 20_000));
        Device server = simulation.device(2, options);
        Traffic caller = new Traffic(simulation.device(1, options), random, maxLength);
        Traffic called = new Traffic(server, random, maxLength);
        caller.expect(called);
        called.expect(caller);
        connect(caller.queuePair, called.queuePair, server.listen(7471));
        exchange(simulation, caller, called);

        Set<Cause> causes = EnumSet.noneOf(Cause.class);
        Stream.of(caller, called)
                .forEach(end -> end.queuePair.failure().map(Failure::cause).ifPresent(causes::add));
        caller.checkLanded(causes.isEmpty());
        called.checkLanded(causes.isEmpty());
        assertThat(causes).doesNotContain(Cause.DRIVER_BUG);
        caller.queuePair.close();
        called.queuePair.close();
        simulation.runFor(Duration.ofSeconds(11));
        assertThat(simulation.openStreams()).isZero();
        return new Outcome(
                causes,
                pipes.stream().anyMatch(SimulatedPipe::faultOccurred),
                pipes.getFirst().bytesWritten(),
                Stream.concat(caller.log().stream(), called.log().stream()).toList());
    }

    /** Connects the two in a network with faults. If the request never arrives, the called end is disconnected. */
    public static void connect(QueuePair caller, QueuePair called, Listener listener) throws Exception {
        caller.beginConnect(listener.address(), NOTHING, Duration.ofSeconds(20));
        try {
            listener.take(Duration.ofSeconds(20)).accept(called, NOTHING);
        } catch (RdmaException e) {
            called.disconnect();
        }
    }

    private static void exchange(Simulation simulation, Traffic caller, Traffic called) throws Exception {
        while (!caller.isDone() || !called.isDone()) {
            assertThat(simulation.elapsed())
                    .as("the time until every request has completed")
                    .isLessThan(Duration.ofMinutes(3));
            caller.work(Duration.ofMillis(100));
            called.work(Duration.ofMillis(100));
        }
        simulation.runFor(Duration.ofSeconds(60));
    }

    /** Has the fault strike one direction, at a seeded offset. */
    public static Damage somewhere(long seed, long from, BiConsumer<SimulatedPipe, Long> fault) {
        SplittableRandom random = new SplittableRandom(~seed);
        long offset = from + random.nextLong(1L << random.nextInt(4, 17));
        return (fromCaller, toCaller) -> fault.accept(random.nextBoolean() ? fromCaller : toCaller, offset);
    }
}
