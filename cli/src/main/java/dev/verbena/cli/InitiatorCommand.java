package dev.verbena.cli;

import dev.verbena.cli.args.Seconds;
import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.disk.DiskLogin;
import dev.verbena.cli.output.ProgressBar;
import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.verbs.RdmaException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that logs in at a target. */
abstract class InitiatorCommand extends Subcommand {
    static final String TARGET_HELP = "HOST:PORT, or Linux's id_ext=...,ioc_guid=...,dest=HOST:PORT.";

    private static final Duration LONGEST_ABORT = Duration.ofSeconds(5);

    @Option(
            names = "--also",
            paramLabel = "TARGET",
            converter = TargetName.Converter.class,
            description = "Another address of the same target, to fail over to; repeatable.")
    private List<TargetName> others = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The longest wait for a login, a command, or a lost target. Default: 10, 30 and 60.")
    private @Nullable Duration timeout;

    @Option(
            names = "--standing-registrations",
            description =
                    "Registers buffers once, and not for each command. The target can then reach them at any time.")
    private boolean standingRegistrations;

    final DiskLogin logIn(TargetName target) throws RdmaException, InterruptedException {
        checkProviderOptions();
        // The initiator logs why it reconnects. That should read like our own messages, and not run into a progress
        // bar.
        System.getProperties()
                .putIfAbsent("java.util.logging.SimpleFormatter.format", ProgressBar.wipe() + "verbena: %5$s%n");
        InitiatorOptions settings = InitiatorOptions.defaults().withStandingRegistrations(standingRegistrations);
        if (timeout != null) {
            if (timeout.isZero()) {
                throw misuse("--timeout must be more than 0");
            }
            settings = settings.withLoginTimeout(timeout)
                    .withCommandTimeout(timeout)
                    .withReconnectTimeout(timeout)
                    .withAbortTimeout(Collections.min(List.of(timeout, LONGEST_ABORT)));
        }
        List<TargetAddress> addresses = new ArrayList<>(List.of(target.resolve()));
        for (TargetName other : others) {
            addresses.add(other.resolve());
        }
        return DiskLogin.open(addresses, options(), settings);
    }

    final boolean hasOtherAddresses() {
        return !others.isEmpty();
    }
}
