package dev.verbena.cli;

import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.disk.CopyOutput;
import dev.verbena.cli.disk.DiskCopy;
import dev.verbena.cli.disk.DiskLogin;
import dev.verbena.cli.disk.Extent;
import dev.verbena.cli.disk.FileProblems;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.cli.output.Terminal;
import dev.verbena.cli.process.StandardStreams;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(name = "read", description = "Copies a disk, or a part of it, to a file.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameters
final class DiskReadCommand extends ExtentCommand {
    @Parameters(index = "0", paramLabel = "TARGET", converter = TargetName.Converter.class, description = TARGET_HELP)
    private TargetName target;

    @Parameters(index = "1", paramLabel = "FILE", description = "It is replaced, and is sparse. - is standard output.")
    private Path file;

    @Override
    public Integer call() throws IOException, InterruptedException {
        boolean piped = file.toString().equals(PIPE);
        if (piped && options().json()) {
            throw misuse("--json and the data cannot both go to standard output");
        }
        if (piped && Terminal.hasInputAndOutput()) {
            throw misuse("A disk's bytes would garble the terminal. Give a FILE, or a pipe");
        }
        if (piped) {
            StandardStreams.checkOutput();
        }
        try (DiskLogin session = logIn(target)) {
            Extent extent = extent(session);
            DiskCopy copy;
            try (CopyOutput sink = piped ? CopyOutput.standardOutput() : open();
                    ProgressBar bar = ProgressBar.on(err())) {
                copy = new DiskCopy(extent, bar);
                copy.fromDisk(sink);
            }
            report(copy);
        }
        return ExitCode.OK;
    }

    private CopyOutput open() throws IOException {
        try {
            return CopyOutput.open(file);
        } catch (FileSystemException e) {
            throw misuse(FileProblems.describe(e));
        }
    }
}
