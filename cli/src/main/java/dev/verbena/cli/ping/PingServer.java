package dev.verbena.cli.ping;

import dev.verbena.cli.output.Text;
import dev.verbena.cli.serve.Server;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;

/** The rping server: it Reads each client's text, and Writes it back. */
public final class PingServer {
    private static final int MAX_CALLERS = 64;

    private final Device device;
    private final int maxBytes;
    private final Duration timeout;
    private final Server server;

    /** A client is disconnected if it offers more than {@code maxBytes}, or is silent for the timeout. */
    public PingServer(Device device, int maxBytes, Duration timeout, PrintWriter log) {
        this.device = device;
        this.maxBytes = maxBytes;
        this.timeout = timeout;
        server = new Server(device, MAX_CALLERS, log);
    }

    /** Serves until this thread is interrupted. */
    public void serve(int port) throws RdmaException {
        server.run(port, caller -> server.startSession(caller, this::answer), _ -> {});
    }

    private void answer(ConnectionRequest caller) throws IOException, InterruptedException {
        long rounds = 0;
        try (RpingConnection connection = new RpingConnection(device, timeout)) {
            caller.accept(connection.queuePair(), new byte[0]);
            MemoryRegion text = connection.domain().allocate(1, Access.READ_SINK);
            while (true) {
                RemoteRegion source = connection.receive();
                text = withRoomFor(source, text);
                echo(connection, source, text);
                // The round is counted first, since the client may disconnect before the last Send completes.
                rounds++;
                connection.sendGoAhead();
            }
        } catch (RdmaException e) {
            if (e.failure().cause() != Cause.DISCONNECTED) {
                throw e;
            }
            server.log(caller, Text.count(rounds, "round"));
        }
    }

    private MemoryRegion withRoomFor(RemoteRegion source, MemoryRegion text) throws RdmaException {
        if (source.length() > maxBytes) {
            throw Failure.of(
                            Cause.MESSAGE_TOO_LONG,
                            "The caller offered " + source.length() + " bytes, and the limit is " + maxBytes)
                    .withAdvice("Give this server a larger --size.")
                    .toException();
        }
        if (source.length() <= text.length()) {
            return text;
        }
        text.close();
        return text.domain().allocate(source.length(), Access.READ_SINK);
    }

    private static void echo(RpingConnection connection, RemoteRegion source, MemoryRegion text)
            throws RdmaException, InterruptedException {
        connection.read(source, text);
        connection.sendGoAhead();
        RemoteRegion sink = connection.receive();
        long length = lengthThroughNul(text.memory(), source.length());
        if (length > sink.length()) {
            throw Failure.of(
                            Cause.PROTOCOL_VIOLATION,
                            "The caller offered " + sink.length() + " bytes to take back a text of " + length)
                    .toException();
        }
        connection.write(text, length, sink);
    }

    private static long lengthThroughNul(MemorySegment text, long most) {
        for (long i = 0; i < most; i++) {
            if (text.get(ValueLayout.JAVA_BYTE, i) == 0) {
                return i + 1;
            }
        }
        return most;
    }
}
