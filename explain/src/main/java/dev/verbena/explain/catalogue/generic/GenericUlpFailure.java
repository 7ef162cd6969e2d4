package dev.verbena.explain.catalogue.generic;

import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.LinuxErrno;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A failure with an errno from one of the kernel's upper-layer protocols, in a message that no other format matches.
 */
public final class GenericUlpFailure {
    private static final Pattern FAILURE =
            Pattern.compile("(?i):[^\\n]{0,80}?\\b(?:failed|unable)\\b[^\\n]{0,60}?[\\s(=:]-(\\d{1,3})\\b");

    private GenericUlpFailure() {}

    public static List<LogFormat> formats() {
        // ib_srpt is left out: it reports such failures on healthy virtual functions.
        return List.of(
                unknown("<nvmet_rdma|svcrdma|rpcrdma>"),
                unknown("<iser|isert|ib_srp|smb_direct>").notInPrefilter());
    }

    private static LogFormat unknown(String prefixes) {
        return symptom(prefixes).specificity(LogEvent.Specificity.BARE_NUMBER).decode(GenericUlpFailure::read);
    }

    private static void read(FormatMatch match) {
        Matcher failure = FAILURE.matcher(match.next(160));
        LinuxErrno errno = failure.lookingAt()
                ? LinuxErrno.of(Long.parseLong(failure.group(1))).orElse(null)
                : null;
        if (errno == null) {
            match.rejectIf(true);
            return;
        }
        LogEventBuilder event = match.event();
        event.setSummary(match.around(0, 0) + " failed with \"" + errno.text + "\"");
        event.setEnd(event.end() + failure.end());
        event.setErrno(errno);
        switch (errno) {
            case ENODEV, EADDRNOTAVAIL, EADDRINUSE, ENETUNREACH -> event.setCall(VerbsCall.RESOLVE);
            case ECONNREFUSED, ETIMEDOUT, EHOSTUNREACH -> event.setCall(VerbsCall.CONNECT);
            case ENOMEM ->
                event.addCause(CandidateCause.possible(
                        Cause.RESOURCE_LIMIT, "Memory, or room in a queue or a pool, ran out."));
            default ->
                event.addCause(CandidateCause.possible(
                        Cause.FLUSHED_ONLY, "The errno does not say why, and the connection may already have failed."));
        }
    }
}
