package dev.verbena.soft.engine;

import static java.util.Objects.requireNonNull;

import java.io.Serial;

/** Registered memory was out of reach when a request needed it. The message is a sentence that says why. */
public final class LostMemory extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    LostMemory(Region region, String why) {
        super("The region of " + region + " " + why + ".", null, false, false);
    }

    public String fact() {
        return requireNonNull(getMessage());
    }
}
