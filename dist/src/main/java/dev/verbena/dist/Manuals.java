package dev.verbena.dist;

import dev.verbena.cli.Verbena;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/** Writes the commands' own help again, as the source of their man pages and as a completion script. */
public final class Manuals {
    private Manuals() {}

    /** Takes the folder to write to, and the version. */
    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args[0]));
        CommandLine verbena = Verbena.allCommands();
        Files.writeString(folder.resolve("verbena.bash"), AutoComplete.bash("verbena", verbena));

        prepare(verbena, args[1]);
        int status = ManPageGenerator.generateManPage(
                folder.resolve("asciidoc").toFile(), null, new boolean[0], true, verbena.getCommandSpec());
        if (status != 0) {
            throw new IOException("Making the man pages ended with status " + status);
        }
    }

    private static void prepare(CommandLine command, String version) {
        CommandSpec spec = command.getCommandSpec();
        // The command reads its version from its jar, and this is not that jar.
        spec.versionProvider(() -> new String[] {"verbena " + version});
        if (spec.usageMessage().exitCodeList().isEmpty()) {
            spec.usageMessage()
                    .exitCodeList(CommandLine.Model.UsageMessageSpec.keyValuesMap(
                            "0:Done.", "1:The work failed.", "2:Wrong usage, or an input file that cannot be used."));
        }
        // AsciiDoc joins lines unless they end with a plus.
        spec.usageMessage()
                .customSynopsis(Stream.of(spec.usageMessage().customSynopsis())
                        .map(String::strip)
                        .reduce((above, below) -> above + " +%n" + below)
                        .stream()
                        .toArray(String[]::new));
        command.getSubcommands().values().forEach(subcommand -> prepare(subcommand, version));
    }
}
