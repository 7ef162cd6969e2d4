package dev.verbena.explain.crash;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.explain.codes.Bugcheck;
import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.text.LogChunk;
import dev.verbena.verbs.Cause;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What WinDbg's {@code !analyze -v} prints, in its layouts since 2003, when an RDMA driver is to blame. */
public final class WinDbgParser {
    /**
     * The notations for a stop code, one in each group. A report uses each at most once, so a repeat starts a new
     * report.
     */
    private static final Pattern CODE = Pattern.compile("BugCheck\\s([0-9A-Fa-f]{1,8}),\\s\\{"
            + "|(?<![\\w])[A-Z][A-Z0-9]{1,20}(?:_[A-Z0-9]{1,20}){1,9}\\s\\(([0-9a-f]{1,8})\\)(?=[^\\x00]{0,1500}?\\bArg1:)"
            + "|BUGCHECK_CODE:\\s([0-9a-f]{1,8})\\b|BUGCHECK_STR:\\s0x([0-9A-Fa-f]{1,8})"
            + "|(?:Fatal System Error|STOP|[Bb]ug ?[Cc]heck (?:[Cc]ode|was)) ?:\\s0x([0-9A-Fa-f]{1,8})\\b");

    private static final Pattern ARGUMENT = Pattern.compile("(?:\\bArg|BUGCHECK_P)([1-4]):\\s([0-9a-f]{1,16})\\b");
    private static final Pattern BRACED =
            Pattern.compile("BugCheck\\s\\w+,\\s\\{(\\w{1,16}),\\s(\\w{1,16}),\\s(\\w{1,16}),\\s(\\w{1,16})\\}");
    private static final Pattern BLAMED = Pattern.compile(
            "(?:MODULE_NAME|IMAGE_NAME|[Cc]aused [Bb]y(?: [Dd]river| the following module)?)\\s?:\\s(\\w+)");
    private static final Pattern FRAME = Pattern.compile(
            "(?<=[0-9a-f]{8}\\s|\\s:\\s)([A-Za-z]\\w*+)(?:!([\\w:]++)(?:\\+0x\\w+)?|\\+0x\\w+)(?:\\s\\[([^\\]@]{1,200})\\s@\\s(\\d+)\\])?");
    private static final Pattern WORD = Pattern.compile("\\b[0-9a-f]{8}(?:`?[0-9a-f]{8})?\\b");
    private static final Pattern ADDRESS =
            Pattern.compile("(READ|WRITE)_ADDRESS:\\s(?:[^\\n]{0,200}?\\s)??([0-9a-f]{8,16})\\b");
    private static final Pattern KERNEL = Pattern.compile(
            "(?i)nt|ntoskrnl|ntkrnl\\w*|hal|ndis|netio|storport|scsiport|wdf\\w*|verifier\\w*|memory_corruption|Unknown\\w*");
    private static final Pattern RDMA = Pattern.compile(
            "(?i)mlx\\w*|mthca|ib(?:bus|al|srp|iou|at|scan)\\w*|ipoib\\w*|winverbs|winmad|ndfltr|ndk\\w*|smbdirect|\\w*rdma\\w*|\\w*roce(?!ss)\\w*|cht4\\w*|qevbd\\w*|qlgcvnic|vnic|sdp");
    private static final int MAX_REPORT_CHARS = 1 << 16;

    private WinDbgParser() {}

    public static List<LogEvent> read(LogChunk chunk) {
        String text = chunk.text();
        List<LogEvent> crashes = new ArrayList<>();
        if (Stream.of("ugCheck", "ugcheck", "ug Check", "BUGCHECK", "Arg1:", "STOP:", "Fatal System")
                .noneMatch(text::contains)) {
            return crashes;
        }
        List<MatchResult> openings = openings(text);
        for (int i = 0; i < openings.size(); i++) {
            MatchResult opening = openings.get(i);
            int end = Math.min(
                    i + 1 < openings.size() ? openings.get(i + 1).start() : text.length(),
                    opening.start() + MAX_REPORT_CHARS);
            report(chunk, i == 0 ? 0 : openings.get(i - 1).end(), opening, end).ifPresent(crashes::add);
        }
        return crashes;
    }

    private static List<MatchResult> openings(String text) {
        List<MatchResult> openings = new ArrayList<>();
        Set<Integer> notations = new HashSet<>();
        for (Matcher code = CODE.matcher(text); code.find(); ) {
            if (!notations.add(notation(code))
                    || openings.isEmpty()
                    || (code(code) & 0xfff) != (code(openings.getLast()) & 0xfff)) {
                openings.add(code.toMatchResult());
                notations.retainAll(Set.of(notation(code)));
            }
        }
        return openings;
    }

    private static Optional<LogEvent> report(LogChunk chunk, int previous, MatchResult opening, int end) {
        String report = chunk.slice(opening.start(), end);
        List<StackFrame> stack = stack(report);
        Optional<StackFrame> first = stack.stream()
                .filter(frame -> !KERNEL.matcher(frame.module()).matches())
                .findFirst();
        Optional<String> module = Stream.concat(
                        BLAMED.matcher(report).results().map(blamed -> blamed.group(1)),
                        first.map(StackFrame::module).stream())
                .filter(RDMA.asMatchPredicate())
                .findFirst();
        if (module.isEmpty()) {
            return Optional.empty();
        }
        Bugcheck bugcheck = Bugcheck.of(code(opening));
        LogEventBuilder crash = CrashEvents.builder(
                module.get(),
                WinDbgParser.class,
                opening,
                "Windows crashed in " + module.get() + ": " + bugcheck.meaning());
        crash.setBugcheck(code(opening));
        SortedMap<Integer, Long> arguments = arguments(report);
        arguments.forEach((index, value) -> crash.addField(
                "argument " + (index + 1),
                Numbers.hex(value),
                bugcheck.argument(index, arguments.getOrDefault(0, -1L))));
        first.ifPresent(frame -> CrashEvents.showFrame(crash, frame));
        crash.addCause(CandidateCause.likely(
                Cause.DRIVER_BUG,
                first.isPresent() && first.get().module().equalsIgnoreCase(module.get())
                        ? "The first frame that is not the kernel's is in " + module.get() + "."
                        : "The debugger blames " + module.get() + "."));
        Matcher address = ADDRESS.matcher(report);
        if (address.find()) {
            crash.addField("access", address.group(1).toLowerCase(Locale.ROOT), "at " + address.group(2));
            crash.addFindings(BadPointerAnalysis.findings(Numbers.parseHex(address.group(2)), report));
        } else if (bugcheck.argument(0, -1).equals("the address") && arguments.containsKey(0)) {
            crash.addFindings(BadPointerAnalysis.findings(arguments.getOrDefault(0, 0L), report));
        }
        FreedWhileRegistered.finding(stack, chunk, previous, opening.start()).ifPresent(finding -> {
            crash.addFinding(finding);
            crash.addStep("On this path, deregister the memory before freeing it.");
        });
        crash.addStep("Get the driver's version with 'lmvm " + module.get()
                + "' in WinDbg. To catch the fault nearer its source, run" + " 'verifier /standard /driver "
                + module.get() + ".sys' on a test machine.");
        return Optional.of(crash.build());
    }

    private static SortedMap<Integer, Long> arguments(String report) {
        SortedMap<Integer, Long> arguments = new TreeMap<>();
        for (Matcher argument = ARGUMENT.matcher(report); argument.find(); ) {
            arguments.putIfAbsent(Integer.parseInt(argument.group(1)) - 1, Numbers.parseHex(argument.group(2)));
        }
        Matcher braced = BRACED.matcher(report);
        if (braced.find()) {
            for (int i = 0; i < braced.groupCount(); i++) {
                if (Numbers.isNumber(braced.group(i + 1))) {
                    arguments.putIfAbsent(i, Numbers.parseHex(braced.group(i + 1)));
                }
            }
        }
        return arguments;
    }

    private static List<StackFrame> stack(String report) {
        List<StackFrame> stack = new ArrayList<>();
        int from = Math.max(0, report.indexOf("STACK_TEXT"));
        for (Matcher frame = FRAME.matcher(report).region(from, report.length()); frame.find(); from = frame.end()) {
            // The stack pointer and the return address come before the arguments.
            List<Long> words = WORD.matcher(report)
                    .region(from, frame.start())
                    .results()
                    .skip(2)
                    .limit(4)
                    .map(word -> Numbers.parseHex(word.group()))
                    .toList();
            String label = frame.group(3) == null
                    ? frame.group()
                    : frame.group().substring(0, frame.group().indexOf('[') - 1);
            stack.add(new StackFrame(
                    frame.group(1),
                    requireNonNullElse(frame.group(2), ""),
                    label,
                    frame.group(3) == null
                            ? ""
                            : frame.group(3).replace('\t', ' ').replace('\n', ' ') + ":" + frame.group(4),
                    words));
        }
        return stack;
    }

    private static int notation(MatchResult code) {
        int group = 1;
        while (code.group(group) == null) {
            group++;
        }
        return group;
    }

    private static long code(MatchResult code) {
        return Numbers.parseHex(code.group(notation(code)));
    }
}
