package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.util.List;

/** {@link BareSocket} or {@link BareUdp}, as two processes. */
record BareSocketTrial(Class<?> main, BareSocket.Traffic traffic, int size) implements Trial {
    BareSocketTrial(BareSocket.Traffic traffic, int size) {
        this(BareSocket.class, traffic, size);
    }

    @Override
    public String name() {
        return traffic == BareSocket.Traffic.PING_PONG ? "socket ping-pong" : "socket stream, one write a message";
    }

    @Override
    public Sample run(Times times) throws IOException, InterruptedException {
        return JavaPair.run(JavaPair.java(JavaPair.OWN_CLASS_PATH, main), List.of(), traffic, size, times);
    }
}
