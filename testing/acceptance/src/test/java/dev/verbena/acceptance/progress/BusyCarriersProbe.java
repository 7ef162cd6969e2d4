package dev.verbena.acceptance.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes every carrier away from virtual threads that are in the middle of using a device, and has a platform thread use
 * the very same connection and disk meanwhile. The carriers come back only when it has finished, so if it depends on a
 * virtual thread it never does. The argument is the provider.
 */
final class BusyCarriersProbe {
    static final int CARRIERS = 2;
    private static final int VIRTUAL_THREADS = 10;
    private static final int SPELLS = 40;
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    private interface Work {
        void run() throws Exception;
    }

    private static volatile boolean carriersBusy;

    private BusyCarriersProbe() {}

    static void main(String[] arguments) throws Exception {
        DeviceOptions options = DeviceOptions.defaults().withProvider(arguments[0]);
        InetSocketAddress here = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Device server = Device.toward(here, options);
        Device client = Device.toward(here, options);
        RemoteRegion table = server.allocate(64, Access.REMOTE_READ).remote();
        Listener listener = server.listen(0);
        Thread.ofPlatform().daemon().start(() -> repeat(() -> listener.take().accept()));
        Connection shared = client.connect(listener.address());
        MemoryRegion sink = client.allocate(64, Access.READ_SINK);
        TargetAddress target = new SrpTarget(List.of(BlockDevice.memory(1 << 20))).listen(server, 0);
        RemoteDisk disk = SrpInitiator.connect(
                        target, InitiatorOptions.defaults().withDevice(client))
                .disk(0);

        List<Work> kinds = List.of(
                () -> shared.read(table, sink),
                () -> disk.read(0, MemorySegment.ofArray(new byte[512])),
                () -> client.allocate(64).close(),
                () -> client.listen(0).close());
        Semaphore done = new Semaphore(0);
        for (int index = 0; index < VIRTUAL_THREADS; index++) {
            Connection own = client.connect(listener.address());
            Work work = index < 2 * kinds.size() ? kinds.get(index % kinds.size()) : () -> own.read(table, sink);
            Thread.ofVirtual()
                    .start(() -> repeat(() -> {
                        work.run();
                        done.release();
                        // A thread that never has to wait would otherwise keep its carrier from the others.
                        LockSupport.parkNanos(1000);
                    }));
        }

        for (int spell = 0; spell < SPELLS; spell++) {
            done.drainPermits();
            assertThat(done.tryAcquire(20, DEADLINE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            withBusyCarriers(() -> {
                for (Work work : kinds) {
                    work.run();
                }
            });
        }
        System.out.println("no spell stalled the platform thread");
    }

    private static void withBusyCarriers(Work work) throws Exception {
        CountDownLatch taken = new CountDownLatch(CARRIERS);
        List<Thread> hogs = new ArrayList<>();
        carriersBusy = true;
        for (int carrier = 0; carrier < CARRIERS; carrier++) {
            hogs.add(Thread.ofVirtual().start(() -> {
                taken.countDown();
                while (carriersBusy) {
                    Thread.onSpinWait();
                }
            }));
        }
        taken.await();
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            work.run();
            return true;
        });
        Thread platform = Thread.ofPlatform().daemon().start(task);
        assertThat(platform.join(DEADLINE))
                .as(() -> "the platform thread finishes, but is at " + List.of(platform.getStackTrace()))
                .isTrue();
        assertThat(task.get()).isTrue();
        carriersBusy = false;
        for (Thread hog : hogs) {
            hog.join();
        }
    }

    private static void repeat(Work work) {
        try {
            while (true) {
                work.run();
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
