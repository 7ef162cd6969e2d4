package dev.verbena.testkit.check;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.spi.ResourceWatcher;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The resources that are open on one host, and where each was made. */
public final class LeakDetector implements ResourceWatcher {
    /** How long to wait for threads that are still closing resources when a test ends. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Set<String> TOP_LEVEL_KINDS = Set.of("device", "connection", "grant");
    private static final ScopedValue<Boolean> OWNED_BY_FABRIC = ScopedValue.newInstance();

    private record Resource(
            String kind, Runnable close, @Nullable Throwable place) {}

    private final ProgressLock lock = new ProgressLock();
    private final LockCondition resourceClosed = new LockCondition(lock);
    private final Map<Long, Resource> open = new LinkedHashMap<>();
    private long made;

    /** Runs an action whose resources the fabric closes, so that they are not leaks. */
    public static <T, E extends Exception> T ownedByFabric(ScopedValue.CallableOp<T, E> action) throws E {
        return ScopedValue.where(OWNED_BY_FABRIC, true).call(action);
    }

    @Override
    public Runnable opened(String kind, Runnable close) {
        try (var _ = lock.hold()) {
            long number = made++;
            open.put(
                    number,
                    new Resource(kind, close, OWNED_BY_FABRIC.isBound() ? null : new Throwable("It was made here")));
            return () -> closed(number);
        }
    }

    private void closed(long number) {
        try (var _ = lock.hold()) {
            open.remove(number);
            resourceClosed.signalAll();
        }
    }

    /** Adds each leak to the log. */
    public void report(String host, FailureLog log) {
        try (var _ = lock.hold()) {
            long deadline = System.nanoTime() + GRACE.toNanos();
            Uninterruptibly.await(
                    () -> leaked().findAny().isPresent() && deadline - System.nanoTime() > 0,
                    () -> resourceClosed.await(deadline - System.nanoTime()));
            leaked().forEach(leak ->
                    log.addMistake("A " + leak.kind() + " on " + host + " was never closed", leak.place()));
        }
    }

    private Stream<Resource> leaked() {
        return open.values().stream().filter(resource -> resource.place() != null && !isInternal(resource));
    }

    /** Whether a device or a connection created it for its own use. Only that owner is then reported. */
    private static boolean isInternal(Resource resource) {
        return !TOP_LEVEL_KINDS.contains(resource.kind())
                && Stream.of(requireNonNull(resource.place()).getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(Connection.class.getName())
                                || (frame.getClassName().equals(Device.class.getName())
                                        && frame.getMethodName().equals("<init>")));
    }

    public void closeDevices() {
        List<Resource> left;
        try (var _ = lock.hold()) {
            left = List.copyOf(open.values());
        }
        left.stream()
                .filter(resource -> resource.kind().equals("device"))
                .forEach(device -> device.close().run());
    }
}
