package dev.verbena.acceptance.wire;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.util.stream.Collectors;

/** Plays one half of each case on a device. Both processes have one. */
record Player(Device device, Control control, InetAddress peerAddress, Traits peer) {
    /** Returns what went wrong in either process, or nothing. */
    String play(WireCase wireCase, Part part) throws IOException, RdmaException {
        try (Side side = new Side(this, part.calls())) {
            String verdict = "";
            try {
                (part.requests() ? wireCase.requester() : wireCase.responder()).run(side);
            } catch (Exception | AssertionError e) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                verdict = "%s, which %s: %s\n%s\n"
                        .formatted(device.info(), part, side.describe(), head(trace.toString()));
                // Spares the other half its wait.
                side.close();
            }
            return verdict + control.exchangeVerdicts(verdict);
        }
    }

    private static String head(String trace) {
        return trace.lines().takeWhile(line -> !line.contains("Player.play")).collect(Collectors.joining("\n"));
    }
}
