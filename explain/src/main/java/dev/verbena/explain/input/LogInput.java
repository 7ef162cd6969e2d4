package dev.verbena.explain.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads a log as UTF-8 with line feeds, whatever its compression, encoding and line ends. */
public final class LogInput implements AutoCloseable {
    /** Bounds the time that a gzip bomb takes. */
    static final long MAX_UNPACKED_BYTES = 16L << 30;

    private static final int HEAD_BYTES = 8192;
    private static final int BUFFER_BYTES = 1 << 16;

    private final String name;
    private final Consumer<String> notes;
    private @Nullable GZIPInputStream unpacker;
    private InputStream in;
    private String head = "";
    private long unpacked;
    private boolean ended;

    /** Opens a log, and throws if it is empty or is not text. */
    public LogInput(String name, InputStream source, Consumer<String> notes) throws IOException {
        this.name = name;
        this.notes = notes;
        in = new NonClosingStream(source);
        peek();
        if (head.startsWith("\u001f\u008b")) {
            unpack();
        }
        BinaryFileCheck.checkSignature(name, head);
        Optional<Charset> wide = Utf8Transcoder.charsetOf(head);
        if (wide.isPresent()) {
            in = new Utf8Transcoder(in, wide.get());
            peek();
        }
        // A log that was truncated while its writer had it open starts with a hole, which reads as zeros.
        while (head.length() == HEAD_BYTES && head.chars().allMatch(c -> c == 0)) {
            peekPastHole();
        }
        BinaryFileCheck.checkContent(name, head, head.length() < HEAD_BYTES);
    }

    /** Returns the first bytes of the log, as one character per byte. */
    public String head() {
        return head;
    }

    /** Fills the buffer from an offset, unless the log ends first. Returns the number of bytes read. */
    int fill(byte[] buffer, int from) throws IOException {
        int length = readFully(buffer, from);
        if (head.indexOf('\n') < 0 && head.indexOf('\r') >= 0 && head.indexOf('\r') < head.length() - 1) {
            for (int i = from; i < from + length; i++) {
                buffer[i] = buffer[i] == '\r' ? (byte) '\n' : buffer[i];
            }
        }
        return length;
    }

    private void unpack() throws IOException {
        try {
            unpacker = new GZIPInputStream(in, BUFFER_BYTES);
        } catch (ZipException | EOFException e) {
            throw new IOException(name + " starts like a gzip file, but is damaged", e);
        }
        in = unpacker;
        peek();
    }

    private void peekPastHole() throws IOException {
        byte[] chunk = new byte[HEAD_BYTES];
        byte[] zeros = new byte[HEAD_BYTES];
        int length;
        do {
            length = readFully(chunk, 0);
        } while (length == HEAD_BYTES && Arrays.equals(chunk, zeros));
        head = length == 0 ? "\0" : new String(chunk, 0, length, ISO_8859_1);
        putBack(chunk, length);
    }

    private void peek() throws IOException {
        byte[] first = new byte[HEAD_BYTES];
        int length = readFully(first, 0);
        head = new String(first, 0, length, ISO_8859_1);
        putBack(first, length);
    }

    private void putBack(byte[] bytes, int length) throws IOException {
        PushbackInputStream restored = new PushbackInputStream(ended ? InputStream.nullInputStream() : in, HEAD_BYTES);
        restored.unread(bytes, 0, length);
        in = restored;
        ended = false;
    }

    private int readFully(byte[] buffer, int from) throws IOException {
        int at = from;
        try {
            while (!ended && at < buffer.length) {
                int count = in.read(buffer, at, buffer.length - at);
                ended = count < 0;
                at += Math.max(count, 0);
            }
        } catch (ZipException | EOFException e) {
            stop(name + " is a gzip file that is damaged or cut short. It was read as far as it goes.");
        }
        unpacked += unpacker == null ? 0 : at - from;
        if (!ended && unpacked > MAX_UNPACKED_BYTES) {
            stop(name
                    + " unpacks to more than 16 GiB, and the rest was not read. Pipe it through zcat to read it all.");
        }
        return at - from;
    }

    private void stop(String why) {
        ended = true;
        notes.accept(why);
    }

    @Override
    public void close() throws IOException {
        if (unpacker != null) {
            unpacker.close();
        }
    }

    /** Wraps the caller's stream, which must stay open. */
    private static final class NonClosingStream extends FilterInputStream {
        NonClosingStream(InputStream in) {
            super(in);
        }

        /**
         * Always claims to have data. GZIPInputStream reads a further gzip member only if bytes are available, and a
         * slow pipe may have none yet.
         */
        @Override
        public int available() {
            return 1;
        }

        @Override
        public void close() {}
    }
}
