package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.verbs.DeviceOptions;
import java.util.List;

/** MPA's frames, DDP and RDMAP, on an open connection. */
class DdpFuzzTest extends FuzzTarget {
    @Override
    protected void run(Input input) throws Exception {
        boolean crc = input.flip();
        try (IwarpRig rig =
                new IwarpRig(input.below(256), DeviceOptions.defaults().withCrc(crc))) {
            rig.simulation.setPipeBytes(input.flip() ? 4096 : 100_000);
            FuzzedIwarpPeer peer = new FuzzedIwarpPeer(rig, input, this::reach);
            peer.program.postReceive(input);
            rig.acceptAndOpen(crc);
            reach(peer.converse());
            assertThat(rig.simulation.openStreams())
                    .as("open streams, with the peer's")
                    .isLessThanOrEqualTo(1);
        }
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "RECEIVE",
                "READ",
                "invalidated",
                "written by the peer",
                "sent opcode 2",
                "sent opcode 7",
                "bad-remote-buffer",
                "protocol-violation",
                "message-too-long",
                "bad-crc");
    }
}
