package dev.verbena.acceptance.wire;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.verbena.acceptance.interop.Command;
import dev.verbena.acceptance.interop.Lab;
import dev.verbena.acceptance.interop.Link;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;

/** One long-lived JVM in the guest, which plays the other half of each case. */
final class Guest {
    private static final Duration LIFETIME = Duration.ofMinutes(20);
    private static final List<WireCase> CASES = WireCase.all();

    private final Link link;
    private final Command process;
    private final Control control;
    private final Traits traits;
    private IOException loss;

    Guest(Lab lab, Link link, String provider) throws Exception {
        this.link = link;
        try (ServerSocket server = new ServerSocket(0, 1, link.host())) {
            String arguments = "%s %s %d %s %d"
                    .formatted(
                            provider,
                            link.guest().getHostAddress(),
                            lab.freshPort(link.guest()).getPort(),
                            link.host().getHostAddress(),
                            server.getLocalPort());
            process = lab.guest(lab.javaScript(GuestMain.class, arguments), LIFETIME);
            server.setSoTimeout((int) Lab.DEADLINE.toMillis());
            try {
                control = new Control(server.accept(), Lab.DEADLINE);
                traits = Traits.parse(control.hear());
            } catch (IOException e) {
                throw new AssertionError("The guest's JVM did not start. It printed:\n" + process.output(), e);
            }
        }
    }

    /** Every case in every part, between a device on this side and the guest's. */
    Stream<DynamicNode> testsAgainst(Device device, String title) {
        return Part.ALL.stream()
                .flatMap(part -> casesOf(device).map(wireCase -> {
                    String name = "%s, this side %s: %s".formatted(title, part, wireCase.name());
                    return dynamicTest(name, () -> play(name, device, wireCase, part));
                }));
    }

    private static Stream<WireCase> casesOf(Device device) {
        return CASES.stream().filter(wireCase -> wireCase.needs().stream().allMatch(device.info()::has));
    }

    /** Those of a device's cases that the guest's cannot be the requester of. */
    List<String> casesBeyondIt(Device device) {
        return casesOf(device)
                .filter(wireCase -> !traits.capabilities().containsAll(wireCase.needs()))
                .map(WireCase::name)
                .toList();
    }

    private void play(String name, Device device, WireCase wireCase, Part part) throws Exception {
        assumeTrue(part.requests() || !casesBeyondIt(device).contains(wireCase.name()), "needs " + wireCase.needs());
        assumeFalse(
                traits.isRxe() && part.requests() && wireCase.name().endsWith("OUTSIDE_THE_GRANT"),
                "rxe checks a request against a window's region, but not against the window");
        if (loss == null) {
            try {
                control.tell("%d %d %s"
                        .formatted(
                                CASES.indexOf(wireCase),
                                Part.ALL.indexOf(part.opposite()),
                                Traits.of(device).format()));
                String verdict = new Player(device, control, link.guest(), traits).play(wireCase, part);
                if (!verdict.isEmpty()) {
                    throw new AssertionError(name + "\n" + verdict);
                }
                return;
            } catch (IOException e) {
                loss = e;
            }
        }
        throw new AssertionError("The guest's JVM is out of step. It printed:\n" + process.output(), loss);
    }

    /** Has the JVM close its device and end, which must go well. */
    void finish() throws Exception {
        try (control) {
            control.tell("");
            process.awaitSuccess();
        }
    }
}
