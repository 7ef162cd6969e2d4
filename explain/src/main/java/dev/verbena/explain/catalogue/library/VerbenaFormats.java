package dev.verbena.explain.catalogue.library;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;

import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.explain.text.HostNames;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Verbena's own failures, which name their cause: {@code SUMMARY: STATUS, vendor_err 0xN [cause-id]}. */
public final class VerbenaFormats {
    private static final Pattern REPORT = Pattern.compile(
            "(?:.*(?:Exception|verbena|\\b[A-Z_]{6,}|\\]):? (?=[A-Z][^_]{3}))?(.*?)(?::\\s([A-Z_]+))?(?:,\\svendor_err\\s0x([0-9a-f]{1,8}))?\\s$");
    private static final Pattern PEER = Pattern.compile("\\b(?:to|from|at)\\s(\\S+:\\d+)");
    private static final Pattern ADVICE = Pattern.compile("\\bCheck\\s");

    /** The rest of a report: its details, and then the advice that ends it. */
    private static final Pattern DESCRIPTION = Pattern.compile("[^\\n]*?\\bCheck\\s[^\\n]*?\\.(?!\\S)");

    private VerbenaFormats() {}

    public static List<LogFormat> formats() {
        List<LogFormat> formats = new ArrayList<>();
        for (Cause cause : Cause.values()) {
            // A keyword does not include the brackets, and these ids are too common as words for the prefilter.
            boolean common = Set.of(Cause.CLOSED, Cause.DISCONNECTED, Cause.TIMED_OUT, Cause.NO_DEVICE, Cause.LINK_DOWN)
                    .contains(cause);
            LogFormat format = fault(cause.id())
                    .certain(cause, "Verbena named this cause itself.")
                    .decode(match -> read(match, cause, common));
            formats.add(common ? format.notInPrefilter() : format);
        }
        formats.add(prefilterKeywords(
                "RdmaException",
                "failed [<resource-limit|address-in-use|timed-out|no-device|link-down|disconnected|closed>]",
                "is closed [closed]",
                "ended [disconnected]"));
        return formats;
    }

    private static void read(FormatMatch match, Cause cause, boolean common) {
        boolean bracketed = match.around(1, 1).replaceAll("\\s", "").equals("[" + cause.id() + "]");
        match.rejectIf(!bracketed
                || (common
                        && !ADVICE.matcher(match.next(700)).find()
                        && !match.before().matches("(?s).*(?:verbena|RdmaException).*")));
        if (!bracketed) {
            return;
        }
        LogEventBuilder event = match.event();
        String before =
                match.chunk().slice(match.chunk().messageStart(Math.max(0, event.start() - 2)), event.start() - 1);
        Matcher report = REPORT.matcher(before);
        event.setSummary(cause.meaning());
        if (report.matches()) {
            event.setStart(event.start() - (before.length() - report.start(1) + 1));
            event.setSummary(report.group(1).isBlank() ? cause.meaning() : report.group(1));
            event.setStatus(Arrays.stream(Status.values())
                    .filter(status -> status.name().equals(report.group(2)))
                    .findFirst()
                    .orElse(null));
            event.setVendorError(report.group(3) == null ? null : Numbers.parseHex(report.group(3)));
        }
        Matcher description = DESCRIPTION.matcher(match.next(900));
        event.setDescriptionEnd(description.lookingAt() ? event.end() + description.end() : 0);
        Matcher peer = PEER.matcher(event.summary());
        event.setPeer(peer.find() ? HostNames.shortName(peer.group(1)) : null);
    }
}
