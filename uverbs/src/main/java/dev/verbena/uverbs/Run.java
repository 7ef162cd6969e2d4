package dev.verbena.uverbs;

import dev.verbena.uverbs.process.Command;
import dev.verbena.uverbs.process.ExitStatus;
import dev.verbena.uverbs.process.Signals;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One use of {@code verbena run}: a device that lasts as long as a command does. */
public final class Run {
    /** A server that a script started in the background often ends just after the script. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration GRACE_STEP = Duration.ofMillis(10);

    private final RunOptions options;
    private final Consumer<String> messages;

    /** The consumer takes the messages for the user. */
    public Run(RunOptions options, Consumer<String> messages) {
        this.options = options;
        this.messages = messages;
    }

    /** Whether this system and this build can have a run. */
    public static boolean isPossible() {
        return Shim.isPresent();
    }

    /** Returns when the command has ended, and nothing of the run is left. */
    public ExitStatus execute(Command command) throws IOException, InterruptedException {
        Shim.checkPresent();
        try (Diagnostics diagnostics = new Diagnostics(options.diagnostics())) {
            return diagnostics.conclude(serve(command, diagnostics));
        }
    }

    private ExitStatus serve(Command command, Diagnostics diagnostics) throws IOException, InterruptedException {
        try (RunFolder folder = RunFolder.create();
                Shim shim = new Shim(folder.path(), options.yields());
                Signals signals = new Signals(shim.path());
                RunDevice device = RunDevice.open(options, folder.path().resolve("socket"), diagnostics)) {
            device.sysfs().writeUnder(folder.path());
            ExitStatus status = command.run(shim.path(), signals);
            awaitOtherProcesses(device);
            if (!device.wasUsed()) {
                HostLibraries.of(System.getenv())
                        .problem()
                        .ifPresent(problem -> messages.accept("The command never opened the device, and " + problem));
            }
            return status;
        }
    }

    private void awaitOtherProcesses(RunDevice device) throws InterruptedException {
        long deadline = System.nanoTime() + GRACE.toNanos();
        for (List<Integer> left = device.processes(); !left.isEmpty(); left = device.processes()) {
            if (System.nanoTime() - deadline > 0) {
                messages.accept("The command ended " + GRACE.toSeconds()
                        + " s ago. Killing the processes that still use its device: "
                        + left.stream().map(String::valueOf).collect(Collectors.joining(", ")));
                return;
            }
            Thread.sleep(GRACE_STEP);
        }
    }
}
