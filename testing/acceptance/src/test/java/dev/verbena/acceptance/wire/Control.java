package dev.verbena.acceptance.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;

/** The TCP connection that keeps two processes in step. It carries keys and verdicts, and none of the tested data. */
final class Control implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;
    private String peerVerdict;

    Control(Socket socket, Duration patience) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) patience.toMillis());
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    }

    void tell(String text) throws IOException {
        write(false, text);
    }

    String hear() throws IOException {
        String text = read();
        if (peerVerdict != null) {
            throw new AssertionError("The other half ended early");
        }
        return text;
    }

    /** Ends a case on both sides, however far each had come. A verdict is empty if its half passed. */
    String exchangeVerdicts(String verdict) throws IOException {
        write(true, verdict);
        while (peerVerdict == null) {
            var _ = read();
        }
        String theirs = peerVerdict;
        peerVerdict = null;
        return theirs;
    }

    private void write(boolean isVerdict, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeBoolean(isVerdict);
        out.writeInt(bytes.length);
        out.write(bytes);
        out.flush();
    }

    private String read() throws IOException {
        boolean isVerdict = in.readBoolean();
        String text = new String(in.readNBytes(in.readInt()), UTF_8);
        if (isVerdict) {
            peerVerdict = text;
        }
        return text;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
