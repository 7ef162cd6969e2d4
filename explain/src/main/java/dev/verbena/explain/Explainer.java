package dev.verbena.explain;

import static java.util.Objects.requireNonNull;

import dev.verbena.doctor.Snapshot;
import dev.verbena.explain.analysis.CodeDecoder;
import dev.verbena.explain.analysis.LogAnalysis;
import dev.verbena.explain.hosts.Hosts;
import dev.verbena.explain.scan.LogEventStore;
import dev.verbena.explain.scan.LogReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Reads failure logs from any RDMA software, and finds the first fault:
 *
 * <pre>{@code
 * for (Incident incident : new Explainer().read(client).read(server).explain().incidents()) {
 *     System.out.println(incident.summary() + ": " + incident.causes().getFirst().cause());
 * }
 * }</pre>
 *
 * Logs of any size take bounded memory. An explainer is for one thread at a time.
 */
public final class Explainer {
    private final LogEventStore store = new LogEventStore();
    private final List<Snapshot> snapshots = new ArrayList<>();

    public Explainer() {}

    /**
     * Reads a log, which may be gzipped.
     *
     * @throws IOException if the file cannot be read, is empty, or is not text
     */
    public Explainer read(Path log) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            return read(log.toString(), in);
        }
    }

    /**
     * Reads the stream to its end, and leaves it open.
     *
     * @throws IOException if the stream cannot be read, is empty, or is not text
     */
    public Explainer read(String name, InputStream log) throws IOException {
        LogReader.read(name, log, store);
        return this;
    }

    /**
     * Adds a snapshot of a host that took part, as the failing process saw it. A finding that explains an incident
     * becomes its cause and its first step, and causes that the snapshots rule out go last. Add both ends if you can.
     */
    public Explainer addHost(Snapshot snapshot) {
        snapshots.add(requireNonNull(snapshot, "snapshot"));
        return this;
    }

    /** Analyses all the logs that have been read so far, together. */
    public Explanation explain() {
        return LogAnalysis.explain(store, Hosts.of(snapshots));
    }

    /**
     * Decodes bare codes, such as {@code status} {@code 12} with {@code vendor} {@code 0x81}. The other kinds are
     * {@code syndrome}, {@code async}, {@code cm}, {@code reject}, {@code errno}, {@code bugcheck} and {@code cause}.
     *
     * @throws IllegalArgumentException if a kind or a value does not exist
     */
    public static Decoding decode(Map<String, String> codes) {
        return CodeDecoder.decode(codes);
    }
}
