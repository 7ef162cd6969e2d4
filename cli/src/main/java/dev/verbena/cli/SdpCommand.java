package dev.verbena.cli;

import dev.verbena.cli.args.CommonOptions;
import dev.verbena.cli.process.AgentOption;
import dev.verbena.cli.process.StandardStreams;
import dev.verbena.nio.report.ReportFile;
import dev.verbena.nio.rules.Rules;
import dev.verbena.uverbs.process.Command;
import dev.verbena.uverbs.process.NotStartedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The JVMs write the report themselves, so this process has nothing left to do, and the command takes its place. */
@CommandLine.Command(
        name = SdpCommand.NAME,
        description = {
            "Runs a command with the agent in every JVM that it starts, so that socket channels run over SDP.",
            "With no rules, a listener takes both TCP and shared memory, and a caller tries shared memory for a peer "
                    + "on this host. Standard input, output, signals and the exit status are the command's."
        },
        customSynopsis = "verbena sdp [--rules FILE] [--report FILE] -- COMMAND...",
        exitCodeListHeading = "The exit status is the command's, or:%n",
        exitCodeList = {
            "1:The agent's jar is missing, or this is not Linux.",
            "2:Wrong usage, a mistake in the rules, or a report that cannot be written.",
            "126:The command cannot be executed.",
            "127:The command was not found."
        })
final class SdpCommand extends Subcommand {
    static final String NAME = "sdp";

    private static final String VARIABLE = "JAVA_TOOL_OPTIONS";
    private static final List<String> OUTPUT_OPTIONS = List.of("--json");

    @Parameters(paramLabel = "COMMAND", arity = "1..*", description = "The program and its arguments.")
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = "--rules",
            paramLabel = "FILE",
            description = "Chooses providers by address and port, with lines such as "
                    + "'connect 10.1.0.0/16 7000-7100 ibverbs,tcp' and 'bind * 9092 iwarp'.")
    private @Nullable Path rules;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Writes each connection's provider and byte counts as JSON.")
    private @Nullable Path report;

    /** The option list for the help, without the inherited options that this command refuses. */
    static String optionList(Help help) {
        return help.optionListExcludingGroups(help.commandSpec().options().stream()
                .filter(option -> !CommonOptions.DEVICE_OPTIONS.contains(option.longestName()))
                .filter(option -> !OUTPUT_OPTIONS.contains(option.longestName()))
                .toList());
    }

    @Override
    public Integer call() throws IOException {
        Command command = new Command(arguments, StandardStreams.inheritedDescriptors());
        checkNotGiven(CommonOptions.DEVICE_OPTIONS, "its rules choose the devices");
        checkNotGiven(OUTPUT_OPTIONS, "its output is the command's. Use --report FILE");
        Path jar = AgentOption.findJar();
        String option;
        try {
            option = AgentOption.quoted(jar, checkRules(), startReport());
        } catch (IOException e) {
            return fail(e, ExitCode.USAGE);
        }
        if (!System.getProperty("os.name").equals("Linux")) {
            throw new IOException("'verbena sdp' needs Linux. On this system, add this to " + VARIABLE + ": " + option);
        }
        try {
            command.replaceThisProcess(VARIABLE, option);
            throw new AssertionError("This process has been replaced");
        } catch (NotStartedException e) {
            return fail(e, e.exitCode());
        }
    }

    /** Returns a name that every process can use, whatever its working directory and descriptors are. */
    private @Nullable Path checkRules() throws IOException {
        if (rules == null) {
            return null;
        }
        if (Files.exists(rules) && !Files.isRegularFile(rules)) {
            throw new IOException("The rules in " + rules + " must be a regular file, since every JVM reads it");
        }
        Rules.read(rules);
        return rules.toRealPath();
    }

    private @Nullable Path startReport() throws IOException {
        if (report == null) {
            return null;
        }
        if (rules != null && Files.exists(report) && Files.isSameFile(rules, report)) {
            throw new IOException("--report names " + report + ", which holds the rules");
        }
        ReportFile.create(report);
        return report.toRealPath();
    }

    private int fail(IOException why, int status) {
        err().println("verbena: " + why.getMessage());
        err().flush();
        return status;
    }
}
