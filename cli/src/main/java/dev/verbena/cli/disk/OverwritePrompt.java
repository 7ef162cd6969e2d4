package dev.verbena.cli.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Asks before a disk is overwritten. */
public final class OverwritePrompt {
    private OverwritePrompt() {}

    /** Reads on another thread, since a read of the terminal cannot be interrupted. */
    public static void require(String question, PrintWriter err) throws IOException, InterruptedException {
        err.print(question + " [y/N] ");
        err.flush();
        var answer = new FutureTask<>(() -> new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine());
        Thread.ofPlatform().name("verbena-answer").daemon().start(answer);
        try {
            if (!requireNonNullElse(answer.get(), "").strip().matches("(?i)y|yes")) {
                throw new IOException("Nothing was written");
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException unreadable) {
                throw new IOException("The answer could not be read, so nothing was written", unreadable);
            }
            throw new IllegalStateException("Reading the answer failed, so nothing was written", e.getCause());
        }
    }
}
