package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.support.TerminateCode;
import java.util.List;
import java.util.Optional;

/** Linux's software iWARP (sw/siw/siw_qp_rx.c). */
public final class SiwFormats {
    private SiwFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("got TERMINATE. layer {layer}, type {type}, code {code}").decode(SiwFormats::terminate),
                fault("siw: crc error")
                        .summary("a frame arrived with a bad CRC")
                        .certain(Cause.BAD_CRC, "The frame's CRC did not match its bytes."),
                fault(
                                "siw: received <ddp version unsupported|rdmap version unsupported|unknown packet type>",
                                "siw: <short mpa_len|rx bogus TERM>")
                        .summary("a malformed frame arrived")
                        .likely(Cause.PROTOCOL_VIOLATION, "The stream does not hold what iWARP says it should."));
    }

    private static void terminate(FormatMatch match) {
        int value = (int) ((match.number("layer") & 0xf) << 12
                | (match.number("type") & 0xf) << 8
                | (match.number("code") & 0xff));
        Optional<TerminateCode> known = TerminateCode.of(value);
        String text = known.map(code -> code.text).orElse("an unknown reason");
        LogEventBuilder event = match.event();
        event.setSummary("the peer ended the connection: " + text);
        event.addField("Terminate", match.text("layer") + "/" + match.text("type") + "/" + match.text("code"), text);
        event.addCause(CandidateCause.likely(
                known.map(code -> code.cause).orElse(Cause.PEER_FAILED),
                "The peer's Terminate says \"" + text + "\"."));
        if (known.equals(Optional.of(TerminateCode.NO_BUFFER))) {
            event.addCause(CandidateCause.possible(
                    Cause.MESSAGE_TOO_LONG,
                    "A peer that runs siw also sends this code for a message that is too long for its receive."));
        }
        event.addStep("Read the peer's log: it was the peer that found the fault.");
    }
}
