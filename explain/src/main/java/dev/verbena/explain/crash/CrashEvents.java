package dev.verbena.explain.crash;

import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEventBuilder;
import java.util.regex.MatchResult;

/** Builds the parts of an event that Linux and Windows crashes have in common. */
final class CrashEvents {
    private CrashEvents() {}

    static LogEventBuilder builder(String module, Class<?> reader, MatchResult opening, String summary) {
        LogEventBuilder crash = new LogEventBuilder(reader, EventRole.FAULT, opening.start(), opening.end());
        crash.setCrash(true);
        crash.setSummary(summary);
        crash.setModule(module.isEmpty() ? null : module);
        return crash;
    }

    static void showFrame(LogEventBuilder crash, StackFrame frame) {
        crash.addField("frame", frame.label(), "the first that is not the kernel's own");
        if (!frame.source().isEmpty()) {
            crash.addField("source", frame.source(), "");
        }
    }
}
