package dev.verbena.cli;

import dev.verbena.cli.args.CommonOptions;
import dev.verbena.cli.doctor.FindingListing;
import dev.verbena.cli.output.Text;
import dev.verbena.doctor.Doctor;
import dev.verbena.doctor.Finding;
import dev.verbena.doctor.Report;
import dev.verbena.doctor.Snapshot;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "doctor", description = "Checks this host for what breaks RDMA, or compares snapshots of several.")
final class DoctorCommand extends Subcommand {
    @Parameters(
            paramLabel = "SNAPSHOT",
            arity = "0..*",
            description = "Files from 'verbena doctor --json' to check and compare, in place of this host.")
    private List<Path> files = List.of();

    @Option(
            names = "--pid",
            paramLabel = "PID",
            description = "Looks with that process's limits, environment, capabilities and namespaces.")
    private @Nullable Long pid;

    @Option(
            names = "--root",
            paramLabel = "DIR",
            description = "Reads DIR/sys, DIR/proc and so on, as in a sosreport, in place of this host.")
    private @Nullable Path root;

    @Option(names = "--check", description = "Exits with 1 if there is a problem. Notes do not count.")
    private boolean check;

    @Override
    public Integer call() throws IOException {
        checkNotGiven(CommonOptions.DEVICE_OPTIONS, "it opens no device");
        List<Snapshot> snapshots = snapshots();
        Report report = Doctor.check(snapshots);
        if (options().json()) {
            out().println(report.toJson());
        } else {
            FindingListing.print(out(), snapshots, report);
        }
        boolean problem =
                report.findings().stream().anyMatch(finding -> finding.severity() == Finding.Severity.PROBLEM);
        return check && problem ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    /** Bad input is a misuse, so that a script can tell it from the status of {@code --check}. */
    private List<Snapshot> snapshots() throws InterruptedIOException {
        if (Stream.of(pid != null, root != null, !files.isEmpty())
                        .filter(given -> given)
                        .count()
                > 1) {
            throw misuse("Give only one of --pid, --root and saved snapshots. To compare, save each with --json first");
        }
        try {
            if (pid != null) {
                return List.of(Snapshot.ofProcess(pid));
            }
            if (root != null) {
                return List.of(Snapshot.ofRoot(root));
            }
            List<Snapshot> saved = new ArrayList<>();
            for (Path file : files) {
                saved.addAll(Snapshot.read(file));
            }
            return files.isEmpty() ? List.of(Snapshot.take()) : saved;
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw misuse(Text.describe(e));
        }
    }
}
