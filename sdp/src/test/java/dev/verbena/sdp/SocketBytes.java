package dev.verbena.sdp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.SplittableRandom;

final class SocketBytes {
    private SocketBytes() {}

    static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    /** AssertJ would compare a large array slowly, and print all of it. */
    static void assertSame(byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("the first difference between %d bytes and the %d expected", actual.length, expected.length)
                .isEqualTo(-1);
    }

    static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(US_ASCII));
    }

    static String read(Socket socket, int length) throws IOException {
        return new String(socket.getInputStream().readNBytes(length), US_ASCII);
    }

    static void writeForever(Socket socket) throws IOException {
        byte[] block = new byte[100_000];
        while (true) {
            socket.getOutputStream().write(block);
        }
    }

    /** The failure behind a socket's exception. */
    static Failure failureOf(Throwable thrown) {
        assertThat(thrown).isInstanceOf(IOException.class).cause().isInstanceOf(RdmaException.class);
        return ((RdmaException) thrown.getCause()).failure();
    }
}
