package dev.verbena.acceptance.sockets;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.verbena.sdp.Sdp;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class AllocationTest {
    private static final int ROUNDS = 10_000;
    private static final int SMALLEST_OBJECT_BYTES = 16;

    @Test
    void smallWritesAndReadsAllocateNoObject() throws IOException {
        InetAddress host = InetAddress.getLoopbackAddress();
        try (Device device = Device.at(host, DeviceOptions.defaults().withProvider("iwarp"));
                Sdp sdp = Sdp.on(device);
                ServerSocket listener = sdp.serverSocketFactory().createServerSocket(0);
                Socket client = sdp.socketFactory().createSocket(host, listener.getLocalPort());
                Socket server = listener.accept()) {
            OutputStream out = client.getOutputStream();
            InputStream in = server.getInputStream();
            byte[] message = new byte[64];
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadAllocatedBytes();

            for (int round = 0; round < ROUNDS; round++) {
                out.write(message);
                in.readNBytes(message, 0, message.length);
            }

            long allocated = threads.getCurrentThreadAllocatedBytes() - before;
            assertThat(allocated / ROUNDS).as("bytes a round").isLessThan(SMALLEST_OBJECT_BYTES);
        }
    }
}
