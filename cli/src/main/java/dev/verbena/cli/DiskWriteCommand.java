package dev.verbena.cli;

import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.disk.CopyInput;
import dev.verbena.cli.disk.DiskCopy;
import dev.verbena.cli.disk.DiskLogin;
import dev.verbena.cli.disk.Extent;
import dev.verbena.cli.disk.FileProblems;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "write", description = "Copies a file onto a disk, and flushes. The rest of the disk stays as it is.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameters
final class DiskWriteCommand extends ExtentCommand {
    @Parameters(index = "0", paramLabel = "TARGET", converter = TargetName.Converter.class, description = TARGET_HELP)
    private TargetName target;

    @Parameters(index = "1", paramLabel = "FILE", description = "- is standard input.")
    private Path file;

    @Option(names = "--yes", description = "Overwrites without asking.")
    private boolean yes;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (file.toString().equals(PIPE)) {
            checkStandardInput();
        }
        checkCanConfirm(yes);
        try (CopyInput source = open();
                DiskLogin session = logIn(target)) {
            Extent extent = fit(extent(session), source);
            confirmOverwrite(session, extent, yes);
            DiskCopy copy;
            try (ProgressBar bar = ProgressBar.on(err())) {
                copy = new DiskCopy(extent, bar);
                copy.toDisk(source);
            }
            checkWhole(source, extent, copy.copied());
            report(copy);
        }
        return ExitCode.OK;
    }

    private CopyInput open() throws IOException {
        try {
            return file.toString().equals(PIPE) ? CopyInput.standardInput() : CopyInput.open(file);
        } catch (FileSystemException e) {
            throw misuse(FileProblems.describe(e));
        }
    }

    /** A file that does not fit is refused before a byte is written. */
    private Extent fit(Extent room, CopyInput source) {
        if (source.size().isEmpty()) {
            return room;
        }
        long size = source.size().getAsLong();
        String has = source.name() + " has " + Text.count(size, "byte");
        if (hasLength() && size < room.length()) {
            throw misuse(has + ", fewer than --length");
        }
        if (!hasLength() && size > room.length()) {
            throw misuse(has + ", but the disk has room for " + Text.count(room.length(), "byte")
                    + ". --length copies a part");
        }
        return new Extent(room.disk(), room.offset(), Math.min(size, room.length()));
    }

    /** Checks that the input had the expected length. For a pipe that is known only after the copy. */
    private void checkWhole(CopyInput source, Extent extent, long copied) throws IOException, InterruptedException {
        String written = Text.count(copied, "byte");
        if (copied < extent.length() && (hasLength() || source.size().isPresent())) {
            throw new IOException(source.name() + " ended early, after " + written + ". Those were written");
        }
        if (copied == extent.length() && !hasLength() && source.hasMore()) {
            throw new IOException(
                    source.name() + " goes on past the " + written + " that there was room for. Those were written");
        }
    }
}
