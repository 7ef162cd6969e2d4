package dev.verbena.uverbs.process;

import dev.verbena.uverbs.linux.Errno;
import java.io.IOException;
import java.io.Serial;

/** The command could not be started. */
public final class NotStartedException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    private final int errno;

    NotStartedException(String program, int errno) {
        super("Cannot run '" + program + "': "
                + switch (errno) {
                    case Errno.ENOENT -> "the command was not found";
                    case Errno.EACCES -> "it is not a file that you may execute";
                    default -> "starting it failed with errno " + errno;
                });
        this.errno = errno;
    }

    /** The status that a shell gives in this case. */
    public int exitCode() {
        return errno == Errno.ENOENT ? 127 : 126;
    }
}
