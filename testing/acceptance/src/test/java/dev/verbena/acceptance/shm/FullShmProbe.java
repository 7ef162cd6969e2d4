package dev.verbena.acceptance.shm;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import java.io.File;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Fills a small {@code /dev/shm}, which must be its own, and checks the connections on it. The argument says what fills
 * it: a {@code file}, or {@code connections}.
 */
public final class FullShmProbe {
    private static final int BULK = 3 << 20;
    private static final File SHM = new File("/dev/shm");

    private FullShmProbe() {}

    static void main(String[] arguments) throws Exception {
        assertThat(SHM.getTotalSpace()).as("the size of the probe's own tmpfs").isBetween(1L, 8L << 20);
        try (Device device = Device.at(
                InetAddress.getLoopbackAddress(), DeviceOptions.defaults().withProvider("shm"))) {
            Listener listener = device.listen(0);
            List<Pair> pairs = new ArrayList<>(List.of(connect(device, listener)));
            Path filler = SHM.toPath().resolve("filler");
            if (arguments[0].equals("file")) {
                assertThatIOException().isThrownBy(() -> Files.write(filler, new byte[(int) SHM.getTotalSpace()]));
            } else {
                moveBulkData(pairs.getFirst());
                assertThat(SHM.getUsableSpace())
                        .as("left by rings that grew")
                        .isGreaterThanOrEqualTo(SHM.getTotalSpace() / 2);
            }

            try {
                while (pairs.size() < 1000) {
                    pairs.add(connect(device, listener));
                }
                throw new AssertionError("The file system never filled");
            } catch (RdmaException e) {
                assertThat(e.failure().cause()).isEqualTo(Cause.RESOURCE_LIMIT);
                System.out.println(e.failure());
            }
            assertThat(SHM.list()).as("a failed connection's ring file").noneMatch(name -> name.contains("."));
            moveBulkData(pairs.getFirst());
            moveBulkData(pairs.getLast());

            Files.deleteIfExists(filler);
            for (Pair pair : pairs) {
                pair.client().queuePair().close();
            }
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (SHM.getUsableSpace() < SHM.getTotalSpace() && System.nanoTime() - deadline < 0) {
                Thread.sleep(10);
            }
            assertThat(SHM.getUsableSpace()).as("free once all are closed").isEqualTo(SHM.getTotalSpace());
            connect(device, listener).assertWorks();
        }
    }

    private static Pair connect(Device device, Listener listener) throws Exception {
        Pair pair = new Pair(End.on(device), End.on(device));
        pair.client().queuePair().beginConnect(listener.address(), new byte[0], PATIENCE);
        if (pair.client().queuePair().failure().isEmpty()) {
            listener.take(PATIENCE).accept(pair.server().queuePair(), new byte[0]);
        }
        pair.client().queuePair().finishConnect();
        return pair;
    }

    /** Writes to the server and reads it back, which fills the rings of both directions. */
    private static void moveBulkData(Pair pair) throws Exception {
        try (MemoryRegion source = pair.client().random(BULK);
                MemoryRegion far = pair.server().zeros(BULK, Access.REMOTE_READ, Access.REMOTE_WRITE);
                MemoryRegion copy = pair.client().zeros(BULK, Access.READ_SINK)) {
            pair.client().write(1, source, far.remote());
            pair.client().read(2, far.remote(), copy);
            var _ = Done.next(pair.client().sends()).assertIs(1, Status.SUCCESS);
            var _ = Done.next(pair.client().sends()).assertIs(2, Status.SUCCESS);
            assertThat(copy.memory().mismatch(source.memory())).isEqualTo(-1);
        }
    }
}
