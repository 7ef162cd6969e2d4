package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/** What tshark makes of the RoCE packets in a capture. */
public final class RoceTraffic {
    private RoceTraffic() {}

    /** Asserts that it reads them all, and finds nothing wrong. Returns the opcodes that this side sent. */
    public static Set<Integer> assertWellFormed(Recording capture) throws IOException, InterruptedException {
        // RoCE says nothing of what its payloads are, and tshark's guesses would fail on ours.
        String fields = capture.tshark(
                "--disable-heuristic", "mellanox_eoib",
                "--disable-heuristic", "eth_over_ib",
                "-Y", "udp.dstport == 4791 && !icmp",
                "-T", "fields",
                "-e", "ip.src",
                "-e", "infiniband.bth.opcode",
                "-e", "_ws.malformed",
                "-e", "_ws.expert.message");
        assertThat(fields.lines())
                .as("source, opcode and complaints")
                .isNotEmpty()
                .allMatch(line -> line.matches("[\\d.]+\t\\d+\t\t"));
        return fields.lines()
                .filter(line -> line.startsWith(Link.ROCE_IPV4.host().getHostAddress() + "\t"))
                .map(line -> Integer.valueOf(line.split("\t", -1)[1]))
                .collect(Collectors.toSet());
    }
}
