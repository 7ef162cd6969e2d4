package dev.verbena.acceptance.adapter;

import java.io.IOException;
import java.nio.file.Path;

/** Adds to the report what a child JVM left when it crashed or hung. */
final class Evidence {
    /** If every test crashes, more logs say nothing new, and the report would be too large to send. */
    private static final int MOST_OF_A_KIND = 10;

    private final Report report;
    private final Children children;
    private int crashLogs;
    private int threadDumps;

    Evidence(Report report, Children children) {
        this.report = report;
        this.children = children;
    }

    /** Takes a thread dump of a child that is still running, and keeps any crash logs. */
    void collect(Child child, String during) throws IOException, StoppedException {
        if (child.isAlive() && isKept(++threadDumps, "thread dumps")) {
            report.attach("Thread dump " + threadDumps + ": " + during, ThreadDump.of(child, children));
        }
        for (Path log : child.crashLogs()) {
            if (isKept(++crashLogs, "crash logs")) {
                report.attach("Crash log " + crashLogs + ": " + during, Texts.read(log));
            }
        }
    }

    private boolean isKept(int number, String kind) {
        if (number == MOST_OF_A_KIND + 1) {
            report.note("Only the first " + MOST_OF_A_KIND + " " + kind + " are kept.");
        }
        return number <= MOST_OF_A_KIND;
    }
}
