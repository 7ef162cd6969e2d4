package dev.verbena.cli;

import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.disk.DiskLogin;
import dev.verbena.cli.disk.LunListing;
import dev.verbena.cli.output.Json;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(name = "info", description = "Lists a target's LUNs.")
@SuppressWarnings("NullAway.Init") // picocli sets the parameter
final class DiskInfoCommand extends InitiatorCommand {
    @Parameters(paramLabel = "TARGET", converter = TargetName.Converter.class, description = TARGET_HELP)
    private TargetName target;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (DiskLogin session = logIn(target)) {
            LunListing listing = new LunListing(session.initiator());
            if (options().json()) {
                Json.print(out(), listing.json());
            } else {
                listing.lines().forEach(out()::println);
            }
        }
        return ExitCode.OK;
    }
}
