package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.Writer;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text that a test can wait for. */
public final class Output extends Writer {
    private final StringBuilder text = new StringBuilder();

    /** Collects what a process prints. */
    static Output of(BufferedReader source) {
        Output output = new Output();
        Thread.ofPlatform().daemon().start(new FutureTask<>(() -> source.transferTo(output)));
        return output;
    }

    public synchronized Matcher await(Pattern pattern) throws InterruptedException {
        long deadline = System.nanoTime() + Run.DEADLINE.toNanos();
        while (true) {
            Matcher found = pattern.matcher(text.toString());
            if (found.find()) {
                return found;
            }
            long left = deadline - System.nanoTime();
            assertThat(left).as("time left to find %s in: %s", pattern, text).isPositive();
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }

    @Override
    public synchronized void write(char[] characters, int offset, int length) {
        text.append(characters, offset, length);
        notifyAll();
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    @Override
    public synchronized String toString() {
        return text.toString();
    }
}
