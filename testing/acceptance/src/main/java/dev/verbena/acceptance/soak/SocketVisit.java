package dev.verbena.acceptance.soak;

import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.Socket;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;

/** Has a stream echoed over SDP. An early end of stream is as wrong as a wrong byte. */
record SocketVisit(Sdp sdp, InetAddress peer) implements Visit {
    @Override
    public void run(SplittableRandom random) throws IOException, InterruptedException, Finding {
        byte[] data = Visit.anyBytes(random, Visit.anySize(random, 8 << 20));
        SplittableRandom sizes = random.split();
        try (var writer = Executors.newVirtualThreadPerTaskExecutor();
                Socket socket = sdp.socketFactory().createSocket(peer, Side.SOCKET_PORT)) {
            // If this fails, so does the reading.
            var _ = writer.submit(() -> {
                for (int at = 0, bytes; at < data.length; at += bytes) {
                    bytes = Math.min(data.length - at, Visit.anySize(sizes, 1 << 20));
                    socket.getOutputStream().write(data, at, bytes);
                }
                socket.shutdownOutput();
                return null;
            });
            byte[] back = socket.getInputStream().readAllBytes();
            Finding.checkEqual("A stream", MemorySegment.ofArray(data), MemorySegment.ofArray(back));
        }
    }
}
