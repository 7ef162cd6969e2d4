package dev.verbena.uverbs;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.fault.InjectedFaults;
import dev.verbena.uverbs.monitor.RunMonitor;
import dev.verbena.uverbs.process.ExitStatus;
import dev.verbena.uverbs.report.MessageWriter;
import dev.verbena.uverbs.report.ReportFile;
import dev.verbena.uverbs.report.RunLog;
import dev.verbena.uverbs.verbs.CommandReporter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A run's injected faults, strict mode, messages and report. */
final class Diagnostics implements AutoCloseable {
    private static final Duration PRINT_TIMEOUT = Duration.ofSeconds(2);

    private final boolean strict;
    private final InjectedFaults injected;
    private final @Nullable ReportFile report;
    private final MessageWriter messages = new MessageWriter(new FileOutputStream(FileDescriptor.err), PRINT_TIMEOUT);
    private final RunLog log = new RunLog(messages);
    private final PrintStream usualErr = System.err;
    private @Nullable IbDevice device;

    Diagnostics(DiagnosticOptions options) throws IOException {
        strict = options.strict;
        injected = new InjectedFaults(options.faults, options.seed);
        report = options.report.isPresent() ? new ReportFile(options.report.get()) : null;
        // The device's thread may log a warning, which must not block either.
        System.setErr(new PrintStream(messages, true, usualErr.charset()));
    }

    /** Starts to watch the device, before any program uses it. The caller must not hold the group's lock. */
    void attach(IbDevice opened) {
        device = opened;
        opened.group().run(() -> RunMonitor.attach(opened, log, injected, strict));
    }

    CommandReporter commandReporter() {
        return new CommandReporter(log, strict);
    }

    /** Says why a process got an error that it would not have met on Linux. */
    void addNote(int pid, String note) {
        log.addNote(pid, note);
    }

    /** Writes the report, once the device has closed, and returns the status that the run ends with. */
    ExitStatus conclude(ExitStatus status) throws IOException {
        if (status.code() != 0) {
            log.onCommandFailed();
        }
        log.printOmissions();
        injected.neverInjected().forEach(log::print);
        boolean failsStrictly = strict && status.code() == 0 && log.hasFoundProblem();
        if (failsStrictly) {
            log.print("The command succeeded, but --strict makes the status 1 because of the above.");
        }
        if (injected.isRandom() && (failsStrictly || status.code() != 0)) {
            log.print("--seed " + injected.seed() + " replays this run's packet losses.");
        }
        if (report != null) {
            Map<String, Long> counters = new HashMap<>(device == null ? Map.of() : device.readCounters());
            counters.putAll(injected.counters());
            report.write(log, counters, injected.seed());
        }
        return failsStrictly ? ExitStatus.exited(1) : status;
    }

    @Override
    public void close() throws IOException {
        System.setErr(usualErr);
        messages.close();
        if (report != null) {
            report.close();
        }
    }
}
