package dev.verbena.acceptance.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/** Bounds and cleans the text that comes from devices, the kernel and other programs. */
final class Texts {
    private static final int MOST_BYTES = 1 << 20;

    private Texts() {}

    /** The file's text. Of a very long one it has only the start and the end. */
    static String read(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            long length = file.length();
            if (length <= MOST_BYTES) {
                return read(file, 0, (int) length);
            }
            int half = MOST_BYTES / 2;
            return read(file, 0, half) + "\n[" + Text.count(length - MOST_BYTES, "byte") + " left out]\n"
                    + read(file, length - half, half);
        }
    }

    private static String read(RandomAccessFile file, long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        file.seek(offset);
        file.readFully(bytes);
        return new String(bytes, UTF_8);
    }

    /** One line with nothing that could steer a terminal. */
    static String printable(String line) {
        return Text.printable(line.replace("\t", "    "));
    }

    static String shortened(String text, int most) {
        return text.length() <= most ? text : text.substring(0, most) + "...";
    }
}
