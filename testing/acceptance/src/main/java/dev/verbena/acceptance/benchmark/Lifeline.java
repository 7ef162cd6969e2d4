package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.io.OutputStream;

/** Ends a server of the benchmark's when its standard input ends, which happens however the benchmark dies. */
final class Lifeline {
    private Lifeline() {}

    static void exitAtEndOfInput() {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                // A read error also means that the benchmark has gone.
            }
            System.exit(1);
        });
    }
}
