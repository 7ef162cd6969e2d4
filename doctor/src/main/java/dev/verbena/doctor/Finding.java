package dev.verbena.doctor;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.host.HostText;
import dev.verbena.verbs.host.check.Diagnosis;
import java.util.List;
import java.util.Locale;

/** One thing that a check found. All its text is printable ASCII. */
public final class Finding {
    /** How sure it is that a finding breaks RDMA. */
    public enum Severity {
        /** It breaks RDMA for this process, or between these hosts. */
        PROBLEM,
        /** A healthy host may have it, but it could explain a failure. */
        NOTE
    }

    private final Diagnosis diagnosis;
    private final List<String> hosts;

    Finding(Diagnosis diagnosis, List<String> hosts) {
        this.diagnosis = diagnosis;
        this.hosts = hosts;
    }

    /** The check's id, such as {@code gid-index-empty}. The ids are stable. */
    public String check() {
        return diagnosis.check().id();
    }

    /** Whether it is a problem, or only a note. */
    public Severity severity() {
        return diagnosis.isProblem() ? Severity.PROBLEM : Severity.NOTE;
    }

    /** The cause of the failures that it leads to. */
    public Cause cause() {
        return diagnosis.check().cause();
    }

    /** The names of the hosts that it concerns. The second snapshot of one name is {@code NAME#2}, and so on. */
    public List<String> hosts() {
        return hosts;
    }

    /** The names of the RDMA devices that it concerns, or none if it concerns whole hosts. */
    public List<String> devices() {
        return diagnosis.devices().stream().map(HostText::printable).toList();
    }

    /** What was seen, in whole sentences. */
    public String text() {
        return HostText.printable(diagnosis.text());
    }

    /** What to do, in whole sentences, with any command in double quotes. */
    public String fix() {
        return HostText.printable(diagnosis.fix());
    }

    @Override
    public String toString() {
        return severity().name().toLowerCase(Locale.ROOT) + "[" + check() + "] " + String.join(", ", hosts) + ": "
                + text();
    }
}
