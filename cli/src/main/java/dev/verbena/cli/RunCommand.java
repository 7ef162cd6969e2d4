package dev.verbena.cli;

import dev.verbena.cli.process.StandardStreams;
import dev.verbena.uverbs.Run;
import dev.verbena.uverbs.RunOptions;
import dev.verbena.uverbs.process.Command;
import dev.verbena.uverbs.process.ExitStatus;
import dev.verbena.uverbs.process.NotStartedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
        name = RunCommand.NAME,
        description = {
            "Gives a native program, and all that it starts, a software RoCE device named rxe0. Needs no root.",
            "The device is on loopback, unless --bind gives it an address that other hosts can reach. "
                    + "Standard input, output, signals and the exit status are the command's."
        },
        customSynopsis = "verbena run [OPTIONS] -- COMMAND...")
final class RunCommand extends Subcommand {
    static final String NAME = "run";

    @Parameters(paramLabel = "COMMAND", arity = "1..*", description = "The program and its arguments.")
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--yield", description = "Makes programs give way while they poll, for hosts with few cores.")
    private boolean yields;

    /** Leaves out what follows {@code run --}, which is passed on as it is. */
    static List<String> withoutCommand(List<String> all) {
        List<String> ours = all.stream().takeWhile(word -> !word.equals("--")).toList();
        return ours.contains(NAME) ? ours : all;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Command command = new Command(arguments, StandardStreams.inheritedDescriptors());
        checkOptions();
        RunOptions options = new RunOptions(options().boundAddress(), options().deviceOptions("roce"), yields);
        try {
            ExitStatus status = new Run(options, this::say).execute(command);
            status.repeatSignal();
            return status.code();
        } catch (NotStartedException e) {
            say(String.valueOf(e.getMessage()));
            return e.exitCode();
        }
    }

    private void checkOptions() {
        if (!options().namedProvider().orElse("roce").equals("roce")) {
            throw misuse("run's device is always software RoCE, so --provider cannot be " + options().provider());
        }
        if (!options().crc()) {
            throw misuse("--no-crc is for software iWARP: every RoCE packet has a CRC");
        }
        if (options().json()) {
            throw misuse("--json does not apply to run, whose output is the command's. Use --report FILE");
        }
    }

    private void say(String message) {
        err().println("verbena: " + message);
        err().flush();
    }
}
