package dev.verbena.acceptance.soak;

import static java.util.Objects.requireNonNull;

import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds what {@code shm} has left behind. The name of each of its files has the address of a listener, which tells this
 * run's files from those of the host's other programs.
 */
record ShmLeftovers(InetAddress own, InetAddress peer) implements AutoCloseable {
    private static final String DIRECTORY = "/dev/shm";

    /** With the peer dead and no connection open, no ring may be mapped, and only our listeners may have files. */
    void check(int listeners) throws IOException, InterruptedException, SoakFailure {
        if (Gauges.settled(() -> mappedRings().size(), 0) > 0) {
            throw new SoakFailure("Rings are still mapped: " + mappedRings());
        }
        checkFiles(listeners);
    }

    private void checkFiles(int listeners) throws IOException, SoakFailure {
        // A killed process cannot remove its files, so the next device that opens must.
        Device.at(own, DeviceOptions.defaults().withProvider("shm")).close();
        List<String> files = ofThisRun(Stream.of(requireNonNull(new File(DIRECTORY).list())));
        if (files.size() != listeners) {
            throw new SoakFailure(
                    DIRECTORY + " should have only " + listeners + " listeners' sockets, and has " + files);
        }
    }

    private List<String> mappedRings() {
        return ofThisRun(ProcFiles.mappedFiles(ProcessHandle.current()).stream());
    }

    private List<String> ofThisRun(Stream<String> names) {
        return names.filter(name -> name.contains(partOfName(own)) || name.contains(partOfName(peer)))
                .toList();
    }

    private static String partOfName(InetAddress address) {
        return "-" + HexFormat.of().formatHex(address.getAddress()) + "-";
    }

    /** Once the servers have closed, no file at all may be left. */
    @Override
    public void close() throws IOException, SoakFailure {
        checkFiles(0);
    }
}
