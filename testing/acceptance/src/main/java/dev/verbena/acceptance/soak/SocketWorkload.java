package dev.verbena.acceptance.soak;

import dev.verbena.sdp.Sdp;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.Socket;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;

/** Has a stream echoed over SDP. An early end of stream is as wrong as a wrong byte. */
record SocketWorkload(Sdp sdp, InetAddress peer) implements SoakWorkload {
    @Override
    public void run(SplittableRandom random) throws IOException, InterruptedException, SoakFailure {
        byte[] data = SoakWorkload.anyBytes(random, SoakWorkload.anySize(random, 8 << 20));
        SplittableRandom sizes = random.split();
        try (var writer = Executors.newVirtualThreadPerTaskExecutor();
                Socket socket = sdp.socketFactory().createSocket(peer, SoakServers.SOCKET_PORT)) {
            // If this fails, so does the reading.
            var _ = writer.submit(() -> {
                for (int at = 0, bytes; at < data.length; at += bytes) {
                    bytes = Math.min(data.length - at, SoakWorkload.anySize(sizes, 1 << 20));
                    socket.getOutputStream().write(data, at, bytes);
                }
                socket.shutdownOutput();
                return null;
            });
            byte[] back = socket.getInputStream().readAllBytes();
            SoakFailure.checkEqual("A stream", MemorySegment.ofArray(data), MemorySegment.ofArray(back));
        }
    }
}
