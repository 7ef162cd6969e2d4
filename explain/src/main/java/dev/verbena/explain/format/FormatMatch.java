package dev.verbena.explain.format;

import dev.verbena.explain.codes.FaultCodes;
import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.codes.LinuxErrno;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.codes.WcStatuses;
import dev.verbena.explain.text.HostNames;
import dev.verbena.explain.text.LogChunk;
import dev.verbena.verbs.Status;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The match of a template, as a format's decoders see it.
 *
 * <p>These placeholders are stored in the event: status, syndrome (Mellanox's numbering), vendor, qpn, event, cm,
 * reason, errno, outcome (a CM event's status), device, peer and host. A placeholder whose name starts with a capital
 * letter is shown to the user as a field. All others are left to the format's own decoders.
 */
public final class FormatMatch {
    private final LogChunk chunk;
    private final LogEventBuilder event;
    private final List<MessageTemplate.Capture> captures;
    private boolean rejected;

    FormatMatch(LogChunk chunk, MessageTemplate.Found found, LogEventBuilder event) {
        this.chunk = chunk;
        this.event = event;

        captures = found.captures();
        for (MessageTemplate.Capture capture : captures) {
            take(capture);
        }
    }

    public LogChunk chunk() {
        return chunk;
    }

    /** Returns the event that is being built from this match, for a decoder to add to. */
    public LogEventBuilder event() {
        return event;
    }

    /** Returns the codes that have been decoded so far. */
    public FaultCodes codes() {
        return event.codes();
    }

    public boolean has(String name) {
        return captures.stream().anyMatch(capture -> capture.name().equals(name));
    }

    public String text(String name) {
        return capture(name).text();
    }

    public long number(String name) {
        return number(capture(name));
    }

    /** Returns the offset in the chunk at which a placeholder's text ends. */
    public int endOf(String name) {
        return capture(name).start() + text(name).length();
    }

    /** Returns the part of the message before the match. */
    public String before() {
        return chunk.slice(chunk.messageStart(event.start()), event.start());
    }

    /** Returns the part of the message after the match. */
    public String after() {
        return chunk.slice(event.end(), chunk.messageEnd(event.end()));
    }

    /**
     * Returns the matched text with the given number of characters on each side, even if they belong to other messages.
     */
    public String around(int before, int after) {
        return chunk.slice(event.start() - before, event.end() + after);
    }

    /** Returns the characters after the match, even if they belong to other messages. */
    public String next(int length) {
        return chunk.slice(event.end(), event.end() + length);
    }

    /** Discards the match if the condition holds, because the text turned out to mean something else. */
    public void rejectIf(boolean condition) {
        rejected |= condition;
    }

    boolean isRejected() {
        return rejected;
    }

    private MessageTemplate.Capture capture(String name) {
        for (MessageTemplate.Capture capture : captures) {
            if (capture.name().equals(name)) {
                return capture;
            }
        }
        throw new IllegalArgumentException("The template has no {" + name + "}");
    }

    private void take(MessageTemplate.Capture capture) {
        switch (capture.name()) {
            case "status" -> event.setStatus(known(Status.of(number(capture))));
            case "syndrome" -> event.setStatus(known(WcStatuses.ofSyndrome(number(capture))));
            case "vendor" -> event.setVendorError(number(capture));
            case "qpn" -> event.setQpn(number(capture));
            case "event" -> event.setAsyncEvent(known(IbvEventType.of(number(capture))));
            case "cm" -> event.setCmEvent(known(RdmaCmEventType.of(number(capture))));
            case "reason" -> event.setRejectReason(number(capture));
            case "errno" -> event.setErrno(LinuxErrno.of(number(capture)).orElse(null));
            case "outcome" ->
                setCmEventStatus(
                        chunk.slice(capture.start() - 1, capture.start()).equals("-"), number(capture));
            case "device" -> event.setDevice(capture.text());
            case "peer" -> event.setPeer(HostNames.shortName(capture.text()));
            case "host" -> event.setHost(HostNames.shortName(capture.text()));
            default -> {
                if (Character.isUpperCase(capture.name().charAt(0))) {
                    String name = capture.name();
                    boolean acronym = name.length() > 1 && Character.isUpperCase(name.charAt(1));
                    event.addField(
                            acronym ? name : name.toLowerCase(Locale.ROOT),
                            capture.isHex() ? Numbers.hex(number(capture)) : capture.text(),
                            "");
                }
            }
        }
    }

    /** Stores the status of a CM event, which is either a negative errno or a reject reason. */
    public void setCmEventStatus(boolean negative, long value) {
        if (negative) {
            event.setErrno(LinuxErrno.of(value).orElse(null));
        } else if (value > 0) {
            event.setRejectReason(value);
        }
    }

    private <T> @Nullable T known(Optional<T> code) {
        rejectIf(code.isEmpty());
        return code.orElse(null);
    }

    private static long number(MessageTemplate.Capture capture) {
        return capture.isHex() ? Numbers.parseHex(capture.text()) : Numbers.parse(capture.text());
    }
}
