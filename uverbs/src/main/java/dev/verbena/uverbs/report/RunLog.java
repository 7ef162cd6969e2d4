package dev.verbena.uverbs.report;

import dev.verbena.verbs.Failure;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a run's faults and findings, and prints the first of them. It never blocks, and takes one call at a time. */
public final class RunLog {
    /** How many messages of each kind are printed. */
    static final int MAX_PRINTED = 20;

    /** How many faults, and how many findings, are kept for the report. */
    static final int MAX_KEPT = 1000;

    record Fault(int pid, int queuePair, Failure failure, boolean injected, String text) {}

    record Finding(int pid, String text) {}

    private final MessageWriter writer;
    private final List<Fault> faults = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();
    private final Set<String> notes = new HashSet<>();
    private @Nullable String noteForFailure;
    private long faultCount;
    private long findingCount;
    private boolean foundProblem;

    public RunLog(MessageWriter writer) {
        this.writer = writer;
    }

    /** A queue pair has failed, or with the number 0, something that belongs to no queue pair. */
    public void addFault(int pid, int queuePair, Failure failure, boolean injected) {
        foundProblem |= !injected;
        if (++faultCount <= MAX_KEPT) {
            String text = Processes.describe(pid) + ": " + describe(failure);
            faults.add(new Fault(pid, queuePair, failure, injected, text));
            if (faultCount <= MAX_PRINTED) {
                print(text);
            }
        }
    }

    /** As {@link Failure#toString}, with the status as C names it, and with each fact on a line of its own. */
    private static String describe(Failure failure) {
        StringBuilder text = new StringBuilder(failure.summary());
        failure.status().ifPresent(status -> text.append(": IBV_WC_" + status + " (status " + status.code() + ")"));
        text.append(" [").append(failure.cause().id()).append(']');
        failure.facts().forEach(fact -> text.append("\n  ").append(fact));
        return text.append("\n  ").append(failure.advice()).toString();
    }

    /** Strict mode has found a mistake. */
    public void addFinding(int pid, String mistake) {
        foundProblem = true;
        if (++findingCount <= MAX_KEPT) {
            String text = Processes.describe(pid) + ": " + mistake;
            findings.add(new Finding(pid, text));
            if (findingCount <= MAX_PRINTED) {
                print("strict: " + text);
            }
        }
    }

    /** Prints what is neither a fault nor a finding, such as the reason for an errno. A repeat is left out. */
    public void addNote(int pid, String note) {
        if (notes.size() < MAX_PRINTED && notes.add(note)) {
            print(Processes.describe(pid) + ": " + note);
        }
    }

    /** Keeps a note that is worth reading only if the command fails. It replaces the one before it. */
    public void addNoteForFailure(int pid, String note) {
        noteForFailure = Processes.describe(pid) + ": " + note;
    }

    /** The command has ended with a status other than 0. */
    public void onCommandFailed() {
        if (noteForFailure != null) {
            print(noteForFailure);
        }
    }

    /** Prints a line about the run as a whole. The caller limits their number. */
    public void print(String text) {
        byte[] line = ("verbena: " + text + "\n").getBytes(StandardCharsets.UTF_8);
        writer.write(line, 0, line.length);
    }

    /** Whether there has been a finding, or a fault that was not injected. */
    public boolean hasFoundProblem() {
        return foundProblem;
    }

    List<Fault> faults() {
        return faults;
    }

    List<Finding> findings() {
        return findings;
    }

    long faultCount() {
        return faultCount;
    }

    long findingCount() {
        return findingCount;
    }

    /** Says how much was left out, at the end of the run. */
    public void printOmissions() {
        printOmitted(faultCount, "faults");
        printOmitted(findingCount, "findings");
    }

    private void printOmitted(long count, String what) {
        if (count > MAX_PRINTED) {
            print("Only the first " + MAX_PRINTED + " of " + count + " " + what + " were shown. --report lists up to "
                    + MAX_KEPT + ".");
        }
    }
}
