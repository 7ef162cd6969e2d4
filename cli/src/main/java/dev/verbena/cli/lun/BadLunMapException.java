package dev.verbena.cli.lun;

import java.io.IOException;

/** A LUN map that is damaged or unreadable, or that a newer release wrote. */
public final class BadLunMapException extends IOException {
    private static final long serialVersionUID = 1;

    BadLunMapException(String message) {
        super(message);
    }
}
