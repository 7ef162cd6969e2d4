package dev.verbena.cli.output;

import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whether a person is at the other end of the standard streams. */
public final class Terminal {
    private Terminal() {}

    @SuppressWarnings("SystemConsoleNull") // JDK 25 went back to null for redirected streams.
    public static boolean hasInputAndOutput() {
        Console console = System.console();
        return console != null && console.isTerminal();
    }

    public static boolean hasOutput() {
        return isTerminal(1);
    }

    static boolean hasErrors() {
        return isTerminal(2);
    }

    /** Asks Linux, since the JDK has a console only if both standard input and output are terminals. */
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException | UnsupportedOperationException e) {
            return hasInputAndOutput();
        }
    }
}
