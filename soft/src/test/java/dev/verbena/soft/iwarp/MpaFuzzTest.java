package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** MPA's start-up in both roles, and the first frames under whatever terms it settles. */
class MpaFuzzTest extends FuzzTarget {
    @Override
    protected void run(Input input) throws Exception {
        DeviceOptions options = DeviceOptions.defaults().withCrc(input.flip()).withMpaRevision(2 - input.below(2));
        try (IwarpRig rig = new IwarpRig(
                input.below(256), input.flip() ? options.withSpeakFirstAfter(Duration.ofMillis(5)) : options)) {
            FuzzedIwarpPeer peer = new FuzzedIwarpPeer(rig, input, this::reach);
            peer.program.postReceive(input);
            if (input.flip() ? call(rig, input) : answer(rig, input)) {
                reach(peer.converse());
            } else {
                rig.hangUp();
                reach(peer.program.finish(rig.simulation));
            }
            Stream.generate(rig.device::pollEvent)
                    .takeWhile(Optional::isPresent)
                    .forEach(event -> event.flatMap(AsyncEvent::failure).ifPresent(this::reach));
            assertThat(rig.simulation.openStreams())
                    .as("open streams, with the peer's")
                    .isLessThanOrEqualTo(1);
        }
    }

    private static byte[] startup(Input input, boolean reply) {
        int flags = IwarpWire.ENHANCED ^ input.below(256);
        int kinds = input.below(16);
        byte[] depths = IwarpWire.depths(
                input.nearInt(4) & 0x3FFF, input.nearInt(4) & 0x3FFF, kinds >> 2 << 30 | (kinds & 3) << 14);
        byte[] data = IwarpWire.join(depths, input.bytes(input.below(8)), new byte[input.size(600)]);
        int revision = input.nearInt(2);
        return input.spoil(reply ? IwarpWire.reply(flags, revision, data) : IwarpWire.request(flags, revision, data));
    }

    /** Sends the frame in two parts, between which time may pass. */
    private void send(IwarpRig rig, Input input, byte[] frame) {
        int cut = input.size(frame.length);
        try {
            rig.send(Arrays.copyOf(frame, cut));
            if (input.rarely()) {
                rig.simulation.runFor(Duration.ofSeconds(input.below(32)));
            }
            rig.send(Arrays.copyOfRange(frame, cut, frame.length));
        } catch (IOException e) {
            reach("reset");
        }
    }

    private boolean call(IwarpRig rig, Input input) throws Exception {
        rig.call(IwarpRig.NOTHING);
        send(rig, input, startup(input, false));
        ConnectionRequest request = rig.listener.poll(Duration.ZERO).orElse(null);
        if (request == null) {
            return false;
        }
        if (input.rarely()) {
            send(rig, input, input.bytes(input.below(32)));
        }
        if (input.rarely()) {
            request.reject(IwarpWire.ascii("no"));
            return false;
        }
        try {
            request.accept(rig.queuePair, IwarpWire.ascii("yes"));
        } catch (RdmaException e) {
            reach(e.failure());
            return false;
        }
        reach("accepted");
        return rig.received().length > 0;
    }

    private boolean answer(IwarpRig rig, Input input) throws Exception {
        rig.dial(IwarpWire.ascii("hello"));
        send(rig, input, startup(input, true));
        try {
            rig.queuePair.finishConnect();
        } catch (RdmaException e) {
            reach(e.failure());
            return false;
        }
        reach("connected");
        return true;
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "accepted", "connected", "RECEIVE", "incompatible-peer", "connection-rejected", "peer-unreachable");
    }
}
