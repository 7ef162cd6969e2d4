package dev.verbena.uverbs.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** What identifies an open file, whichever process holds it and under whichever number. */
public record FileId(Object key) {
    public static FileId of(int descriptor) throws ErrnoException {
        try {
            return new FileId(Files.readAttributes(Path.of("/proc/self/fd/" + descriptor), BasicFileAttributes.class)
                    .fileKey());
        } catch (IOException e) {
            throw new ErrnoException(Errno.EBADF, "No descriptor came with the request");
        }
    }
}
