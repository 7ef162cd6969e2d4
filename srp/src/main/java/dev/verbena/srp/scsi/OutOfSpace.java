package dev.verbena.srp.scsi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Recognises ENOSPC and EDQUOT. An {@link IOException} has no errno, only the C library's text for it in the process's
 * language, so the system is asked what that text is.
 */
final class OutOfSpace {
    private static final int ENOSPC = 28;
    private static final int EDQUOT = 122;
    private static final List<String> TEXTS = texts();

    private OutOfSpace() {}

    static boolean isCauseOf(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return TEXTS.stream().anyMatch(message::contains);
    }

    private static List<String> texts() {
        // A device of the application's own may use these under any locale.
        List<String> texts = new ArrayList<>(List.of("No space left", "quota exceeded"));
        if ("Linux".equals(System.getProperty("os.name"))) {
            texts.addAll(OutOfSpace.class.getModule().isNativeAccessEnabled() ? fromStrerror() : fromDevFull());
        }
        return List.copyOf(texts);
    }

    private static List<String> fromStrerror() {
        try {
            Linker linker = Linker.nativeLinker();
            MethodHandle strerror = linker.downcallHandle(
                    linker.defaultLookup().findOrThrow("strerror"), FunctionDescriptor.of(ADDRESS, JAVA_INT));
            return List.of(
                    decode(((MemorySegment) strerror.invokeExact(ENOSPC)).reinterpret(Integer.MAX_VALUE)),
                    decode(((MemorySegment) strerror.invokeExact(EDQUOT)).reinterpret(Integer.MAX_VALUE)));
        } catch (Throwable _) {
            // The command must be answered whatever happens here.
            return fromDevFull();
        }
    }

    /** {@link MemorySegment#getString} takes only the standard charsets, and a locale may have any. */
    private static String decode(MemorySegment text) {
        long length = 0;
        while (text.get(JAVA_BYTE, length) != 0) {
            length++;
        }
        Charset charset = Charset.forName(System.getProperty("native.encoding"), UTF_8);
        return new String(text.asSlice(0, length).toArray(JAVA_BYTE), charset);
    }

    /** Every write to /dev/full fails with ENOSPC. Nothing of the kind gives EDQUOT. */
    private static List<String> fromDevFull() {
        try (OutputStream full = Files.newOutputStream(Path.of("/dev/full"), StandardOpenOption.WRITE)) {
            try {
                full.write(0);
            } catch (IOException noSpace) {
                return List.of(String.valueOf(noSpace.getMessage()));
            }
        } catch (IOException _) {
            // Without /dev/full, only the English text is known.
        }
        return List.of();
    }
}
