package dev.verbena.cli.process;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** Standard input, output and error. A stream that was closed when the process started is never read or written. */
public final class StandardStreams {
    private static final int INPUT = 0;
    private static final int OUTPUT = 1;
    private static final int ERROR = 2;
    private static final List<String> NAMES = List.of("standard input", "standard output", "standard error");

    /** Set by {@link #protect}, before any other thread of the command starts. */
    private static final BitSet CLOSED = new BitSet();

    /** Stay open for the life of the process, so that no image or socket gets the number of a standard stream. */
    private static final List<InputStream> PLACEHOLDERS = new ArrayList<>();

    private StandardStreams() {}

    /** Finds the closed streams, and detaches {@link System}'s streams from them. Call it before opening any file. */
    public static void protect() throws IOException {
        if (!Descriptors.canBeInspected()) {
            return;
        }
        for (int descriptor = INPUT; descriptor <= ERROR; descriptor++) {
            if (Descriptors.isOpen(descriptor)) {
                CLOSED.set(descriptor, !Descriptors.isInherited(descriptor));
            } else {
                CLOSED.set(descriptor);
                PLACEHOLDERS.add(new FileInputStream("/dev/null"));
            }
        }
        if (CLOSED.get(INPUT)) {
            System.setIn(new ClosedInput());
        }
        if (CLOSED.get(OUTPUT)) {
            System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        }
        if (CLOSED.get(ERROR)) {
            System.setErr(new PrintStream(OutputStream.nullOutputStream()));
        }
    }

    /** Standard input, for data. Throws if it is closed. */
    public static FileChannel input() throws IOException {
        checkInput();
        return new FileInputStream(FileDescriptor.in).getChannel();
    }

    /** Standard output, for data. Throws if it is closed. */
    public static FileChannel output() throws IOException {
        checkOutput();
        return new FileOutputStream(FileDescriptor.out).getChannel();
    }

    /**
     * Standard output, for text. An ordinary {@link PrintWriter} hides write errors. This one throws {@link
     * UncheckedIOException}, which ends the command at the first write that fails. It buffers, so that a short report goes out in
     * one write, and a reader such as {@code head} does not make it fail.
     */
    public static PrintWriter results() {
        return new PrintWriter(
                new BufferedWriter(new OutputStreamWriter(new UncheckedOutput(), Charset.defaultCharset())));
    }

    /** The descriptors that our parent passed, for a child to have. Call it before opening any file. */
    public static Set<Integer> inheritedDescriptors() {
        return Descriptors.open()
                .filter(descriptor ->
                        descriptor <= ERROR ? !CLOSED.get(descriptor) : Descriptors.isInherited(descriptor))
                .collect(Collectors.toUnmodifiableSet());
    }

    public static void checkInput() throws IOException {
        if (CLOSED.get(INPUT)) {
            throw closedInput();
        }
    }

    public static void checkOutput() throws IOException {
        if (CLOSED.get(OUTPUT)) {
            throw new IOException("Cannot write standard output: it is closed");
        }
    }

    private static IOException closedInput() {
        return new IOException("Cannot read standard input: it is closed. For an empty input, use </dev/null");
    }

    /**
     * If a path such as {@code /dev/stdin} or {@code /dev/fd/3} stands for a descriptor that the process did not
     * inherit, returns what that descriptor is called. Opening the path would open one of the process's own files.
     */
    public static Optional<String> closedDescriptorNamedBy(Path file) {
        OptionalInt named = Descriptors.namedBy(file);
        if (named.isEmpty()) {
            return Optional.empty();
        }
        int descriptor = named.getAsInt();
        if (descriptor <= ERROR) {
            return CLOSED.get(descriptor) ? Optional.of(NAMES.get(descriptor)) : Optional.empty();
        }
        return Descriptors.isOpen(descriptor) && Descriptors.isInherited(descriptor)
                ? Optional.empty()
                : Optional.of("descriptor " + descriptor);
    }

    private static final class ClosedInput extends InputStream {
        @Override
        public int read() throws IOException {
            throw closedInput();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            throw closedInput();
        }
    }

    private static final class UncheckedOutput extends OutputStream {
        private final OutputStream out = new FileOutputStream(FileDescriptor.out);

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            try {
                if (CLOSED.get(OUTPUT)) {
                    throw new IOException("it is closed");
                }
                out.write(bytes, offset, length);
            } catch (IOException e) {
                throw new UncheckedIOException(new IOException("Cannot write standard output: " + e.getMessage(), e));
            }
        }
    }
}
