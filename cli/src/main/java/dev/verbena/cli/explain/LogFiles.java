package dev.verbena.cli.explain;

import dev.verbena.cli.output.Amounts;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.cli.output.Terminal;
import dev.verbena.cli.output.Text;
import dev.verbena.doctor.Snapshot;
import dev.verbena.explain.Explainer;
import dev.verbena.explain.Explanation;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** Reads the logs on a thread of its own, so that the command can show progress, and stop while input is blocked. */
public final class LogFiles {
    public static final String STANDARD_INPUT = "-";

    private static final int REDRAW_MILLIS = 200;

    private final AtomicLong bytesRead = new AtomicLong();

    private LogFiles() {}

    /** An {@link IOException} has a message for the user about the log that cannot be read. */
    public static Explanation explain(List<String> files, List<Snapshot> hosts, PrintWriter err)
            throws IOException, InterruptedException {
        if (files.contains(STANDARD_INPUT) && Terminal.hasInputAndOutput()) {
            err.println("Paste the log, and then press Ctrl-D.");
        }
        long total = files.stream().mapToLong(file -> new File(file).length()).sum();
        LogFiles logs = new LogFiles();
        FutureTask<Explanation> reading = new FutureTask<>(() -> logs.read(files, hosts));
        Thread.ofPlatform().daemon().name("verbena-explain").start(reading);
        try (ProgressBar bar = ProgressBar.on(err)) {
            while (true) {
                try {
                    return reading.get(REDRAW_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException _) {
                    long done = logs.bytesRead.get();
                    if (done >> 20 > 0) {
                        bar.draw(done, total, Amounts.bytes(done));
                    }
                }
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException unreadable) {
                throw unreadable;
            }
            throw new IllegalStateException("Reading the log failed: " + e.getCause(), e);
        } finally {
            reading.cancel(true);
        }
    }

    private Explanation read(List<String> files, List<Snapshot> hosts) throws IOException {
        Explainer explainer = new Explainer();
        hosts.forEach(explainer::addHost);
        for (String file : new LinkedHashSet<>(files)) {
            if (file.equals(STANDARD_INPUT)) {
                explainer.read("standard input", new Counted(System.in));
            } else {
                try (InputStream in = open(file)) {
                    explainer.read(file, new Counted(in));
                }
            }
        }
        return explainer.explain();
    }

    private static InputStream open(String file) throws IOException {
        try {
            return new FileInputStream(file);
        } catch (FileNotFoundException e) {
            // The message is the file's name and the system's reason.
            throw new IOException("Cannot read " + Text.describe(e).replaceAll("\\p{Cc}", "?"), e);
        }
    }

    private final class Counted extends FilterInputStream {
        Counted(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] buffer, int from, int most) throws IOException {
            int count = super.read(buffer, from, most);
            bytesRead.addAndGet(Math.max(0, count));
            return count;
        }
    }
}
