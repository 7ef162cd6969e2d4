package dev.verbena.verbs.progress;

import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DeviceOpener;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.ProgressHandle;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Set;

/** A completion queue that a test adds to. Like an adapter's, it sometimes calls its waker for no reason. */
final class FakeQueue implements CompletionQueueHandle {
    private final ProgressLock lock = new ProgressLock();
    private final ArrayDeque<Long> ids = new ArrayDeque<>();
    private Runnable waker;

    /** The API's queue on this one, on a device that can do nothing else. */
    CompletionQueue open() throws RdmaException {
        DeviceAttributes facts =
                new DeviceAttributes("fake", "fake", Transport.IWARP, Set.of(), Map.of(Limit.COMPLETIONS, 1L));
        DeviceHandle device = stub(
                DeviceHandle.class,
                Map.of(
                        "facts",
                        facts,
                        "createDomain",
                        stub(DomainHandle.class, Map.of()),
                        "createCompletionQueue",
                        this,
                        "readCounters",
                        Map.of(),
                        "progress",
                        ProgressHandle.ADAPTER));
        Provider provider = stub(Provider.class, Map.of("name", "fake", "open", device));
        return DeviceOpener.open(provider, InetAddress.getLoopbackAddress(), DeviceOptions.defaults())
                .createCompletionQueue(1);
    }

    private static <T> T stub(Class<T> type, Map<String, Object> results) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, _) -> results.get(method.getName())));
    }

    void complete(long id) {
        try (var _ = lock.hold()) {
            ids.add(id);
            wake();
        }
    }

    void wake() {
        try (var _ = lock.hold()) {
            Runnable armed = waker;
            waker = null;
            if (armed != null) {
                armed.run();
            }
        }
    }

    @Override
    public void poll(CompletionList into) {
        try (var _ = lock.hold()) {
            while (into.room() > 0 && !ids.isEmpty()) {
                into.add().set(ids.remove(), Opcode.SEND, Status.SUCCESS, 0);
            }
        }
    }

    @Override
    public boolean arm(Runnable waker, boolean solicitedOnly) {
        try (var _ = lock.hold()) {
            this.waker = ids.isEmpty() ? waker : this.waker;
            return ids.isEmpty();
        }
    }

    @Override
    public int capacity() {
        return Integer.MAX_VALUE;
    }

    @Override
    public void resize(int capacity) {}

    @Override
    public void close() {}
}
