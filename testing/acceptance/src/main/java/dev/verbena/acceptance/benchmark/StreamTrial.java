package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** {@link StreamPeer}, as two processes. The time of a ping-pong is half its round trip. */
record StreamTrial(StreamPeer.Kind kind, BareSocket.Traffic traffic, int size) implements Trial {
    @Override
    public String name() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    @Override
    public Sample run(Times times) throws IOException, InterruptedException {
        return JavaPair.run(StreamPeer.class, List.of(kind.name()), traffic, size, times);
    }
}
