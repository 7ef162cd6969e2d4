package dev.verbena.acceptance.interop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** A recording of one link by tcpdump, and tshark's reading of it. */
public final class Capture implements Recording {
    private static final String LAST_PACKET = "the end of the capture";
    private static final int DISCARD_PORT = 9;

    private final Lab lab;
    private final InetAddress farEnd;
    private final Path file;
    private final Command tcpdump;

    Capture(Lab lab, String interfaceName, InetAddress farEnd, Path file) throws IOException, InterruptedException {
        this.lab = lab;
        this.farEnd = farEnd;
        this.file = file;
        tcpdump = lab.host("tcpdump", "-i", interfaceName, "-Z", "root", "-B", "65536", "-U", "-w", file.toString());
        tcpdump.awaitOutput("listening on");
    }

    /** Ends the recording if it still runs, and returns what tshark prints for it with these options. */
    @Override
    public String tshark(String... options) throws IOException, InterruptedException {
        stop();
        return Recording.in(lab, file).tshark(options);
    }

    /** Ends the recording if it still runs, and returns its file. */
    Path file() throws IOException, InterruptedException {
        stop();
        return file;
    }

    /** Ends the recording, with every packet in the file. */
    void stop() throws IOException, InterruptedException {
        if (!tcpdump.isRunning()) {
            return;
        }
        // tcpdump discards what it has not yet written, so wait until the file holds a packet sent after all others.
        try (DatagramSocket socket = new DatagramSocket()) {
            byte[] text = LAST_PACKET.getBytes(ISO_8859_1);
            socket.send(new DatagramPacket(text, text.length, farEnd, DISCARD_PORT));
        }
        assertThat(Lab.await(() -> Files.readString(file, ISO_8859_1).contains(LAST_PACKET)))
                .as("tcpdump wrote the last packet")
                .isTrue();
        assertThat(tcpdump.stop().lines()).contains("0 packets dropped by kernel");
    }
}
