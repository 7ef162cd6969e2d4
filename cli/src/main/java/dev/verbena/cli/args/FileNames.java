package dev.verbena.cli.args;

import dev.verbena.cli.process.StandardStreams;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Finds arguments that, as file names, would open another file than the user means. It looks at the raw arguments, so
 * that it covers every option of every command.
 */
public final class FileNames {
    /** The JVM puts this character in place of bytes that the locale's encoding does not have. */
    private static final char UNDECODABLE = '\uFFFD';

    private FileNames() {}

    /** Says what is wrong with an argument, or with the value in one such as {@code --html=FILE}. */
    public static Optional<String> problem(String argument) {
        int start = 0;
        boolean exists = false;
        do {
            String name = argument.substring(start);
            try {
                Path file = Path.of(name);
                Optional<String> closed = StandardStreams.closedDescriptorNamedBy(file);
                if (closed.isPresent()) {
                    return Optional.of(quote(name) + " stands for " + closed.get() + ", which is closed");
                }
                exists |= Files.exists(file);
            } catch (InvalidPathException notEncodable) {
                // This is reported below.
            }
            start = argument.indexOf('=', start) + 1;
        } while (start > 0);
        return argument.indexOf(UNDECODABLE) < 0 || exists
                ? Optional.empty()
                : Optional.of(notInLocale("The argument " + quote(argument)));
    }

    /** The JVM finds no file by a relative name if it could not decode the name of the working directory. */
    public static Optional<String> workingDirectoryProblem() {
        return System.getProperty("user.dir").indexOf(UNDECODABLE) < 0
                ? Optional.empty()
                : Optional.of(notInLocale("The name of the working directory"));
    }

    private static String notInLocale(String subject) {
        String encoding = System.getProperty("native.encoding");
        return subject + " is not valid in the locale's encoding, " + encoding + ". "
                + (encoding.equals("UTF-8")
                        ? "Set LC_ALL to a locale with the encoding that it is written in"
                        : "For names in UTF-8, set LC_ALL=C.UTF-8");
    }

    private static String quote(String name) {
        return "'" + name.replace(UNDECODABLE, '?').replaceAll("\\p{Cc}", "?") + "'";
    }
}
