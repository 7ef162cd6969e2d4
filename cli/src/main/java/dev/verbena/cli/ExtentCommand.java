package dev.verbena.cli;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.disk.DiskCopy;
import dev.verbena.cli.disk.DiskLogin;
import dev.verbena.cli.disk.Extent;
import dev.verbena.cli.disk.OverwritePrompt;
import dev.verbena.cli.output.Amounts;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Terminal;
import dev.verbena.cli.output.Text;
import dev.verbena.srp.client.RemoteDisk;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that works on a range of one disk. */
abstract class ExtentCommand extends InitiatorCommand {
    static final String PIPE = "-";

    @Option(names = "--lun", paramLabel = "N", description = "Default: 0.")
    private int lun;

    @Option(
            names = "--offset",
            paramLabel = "SIZE",
            converter = Sizes.Converter.class,
            description = "The first byte on the disk. Default: 0.")
    private long offset;

    @Option(
            names = "--length",
            paramLabel = "SIZE",
            converter = Sizes.Converter.class,
            description = "How many bytes. Default: all.")
    private @Nullable Long length;

    final Extent extent(DiskLogin session) throws IOException {
        RemoteDisk disk = session.disk(lun);
        try {
            return Extent.of(disk, offset, length);
        } catch (IllegalArgumentException e) {
            throw misuse(Text.describe(e));
        }
    }

    final boolean hasLength() {
        return length != null;
    }

    /** Call it before logging in, so that a script learns of its mistake whether or not the target is up. */
    final void checkCanConfirm(boolean yes) {
        if (!yes && !Terminal.hasInputAndOutput()) {
            throw misuse("This overwrites data on the disk, and there is no terminal to ask on. Give --yes");
        }
    }

    final void confirmOverwrite(DiskLogin session, Extent extent, boolean yes)
            throws IOException, InterruptedException {
        RemoteDisk disk = extent.disk();
        if (disk.isReadOnly()) {
            throw new IOException("LUN " + lun + " is read-only");
        }
        if (!yes) {
            String host =
                    session.initiator().address().socketAddress().getAddress().getHostAddress();
            OverwritePrompt.require(
                    "Overwrite %s from byte %s of LUN %s at %s (%s, serial %s)?"
                            .formatted(
                                    Amounts.bytes(extent.length()),
                                    offset,
                                    lun,
                                    host,
                                    Amounts.bytes(disk.size()),
                                    disk.serial()),
                    err());
        }
    }

    final void report(DiskCopy copy) {
        if (options().json()) {
            Json.print(
                    out(),
                    Json.object()
                            .put("lun", lun)
                            .put("offset", offset)
                            .put("bytes", copy.copied())
                            .put("seconds", Json.rounded(copy.seconds())));
        } else {
            err().println("Copied " + Text.count(copy.copied(), "byte") + " at " + copy.rate());
        }
    }
}
