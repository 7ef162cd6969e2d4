package dev.verbena.uverbs.linux;

import java.io.IOException;
import java.io.Serial;

/** A system call of ours has failed, or a program's command is to fail, with an errno. The message says why. */
public final class ErrnoException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    private final int errno;

    public ErrnoException(int errno, String message) {
        super(message);
        this.errno = errno;
    }

    public int errno() {
        return errno;
    }
}
