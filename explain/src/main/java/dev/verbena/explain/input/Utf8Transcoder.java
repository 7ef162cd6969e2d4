package dev.verbena.explain.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** Converts UTF-16 or UTF-32, in which Windows saves text, to UTF-8. */
final class Utf8Transcoder extends InputStream {
    private final Reader reader;
    private final char[] chars = new char[1 << 14];
    private ByteBuffer pending = ByteBuffer.allocate(0);

    Utf8Transcoder(InputStream in, Charset charset) {
        reader = new InputStreamReader(in, charset);
    }

    /**
     * Detects the encoding by its byte order mark or, if there is none, by the zero in every other byte of ASCII text.
     */
    static Optional<Charset> charsetOf(String head) {
        if (head.startsWith("\u00ff\u00fe\0\0") || head.startsWith("\0\0\u00fe\u00ff")) {
            return Optional.of(StandardCharsets.UTF_32);
        }
        if (head.startsWith("\u00ff\u00fe") || head.startsWith("\u00fe\u00ff")) {
            return Optional.of(StandardCharsets.UTF_16);
        }
        int[] zeros = new int[2];
        for (int i = 0; i < head.length(); i++) {
            zeros[i % 2] += head.charAt(i) == 0 ? 1 : 0;
        }
        if (Math.abs(zeros[0] - zeros[1]) <= head.length() * 0.35) {
            return Optional.empty();
        }
        return Optional.of(zeros[0] > zeros[1] ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE);
    }

    @Override
    public int read() throws IOException {
        return refill() ? Byte.toUnsignedInt(pending.get()) : -1;
    }

    @Override
    public int read(byte[] buffer, int from, int most) throws IOException {
        if (!refill()) {
            return -1;
        }
        int count = Math.min(most, pending.remaining());
        pending.get(buffer, from, count);
        return count;
    }

    private boolean refill() throws IOException {
        if (!pending.hasRemaining()) {
            pending = ByteBuffer.wrap(new String(chars, 0, Math.max(0, reader.read(chars))).getBytes(UTF_8));
        }
        return pending.hasRemaining();
    }
}
