package dev.verbena.acceptance.interop;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.spi.ToolProvider;
import org.assertj.core.api.Assertions;

/** Command lines for a JVM in the guest. It caches this machine's files, so fresh jars go through the shared folder. */
final class GuestJava {
    // Under emulation, compiling pays only for the hottest code, and optimizing never.
    static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java")
            + " -XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=20 -XX:+UseSerialGC -XX:-UsePerfData"
            + " --enable-native-access=ALL-UNNAMED";

    private final Path verbena;
    private final Path share;

    GuestJava(Path verbena, Path share) {
        this.verbena = verbena;
        this.share = share;
    }

    String verbena(String arguments) throws IOException {
        return "%s -jar %s %s".formatted(JAVA, shareVerbena(), arguments);
    }

    String main(Class<?> main, String arguments) throws IOException {
        Path tests = share.resolve(main.getPackageName() + ".jar");
        String[] words = {
            "-cf0",
            tests.toString(),
            "-C",
            home(main).toString(),
            main.getPackageName().replace('.', '/')
        };
        if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, words) != 0) {
            throw new IOException("Packing " + tests + " failed");
        }
        return "%s -cp %s:%s:%s %s %s"
                .formatted(JAVA, tests, shareVerbena(), home(Assertions.class), main.getName(), arguments);
    }

    private Path shareVerbena() throws IOException {
        Path copy = share.resolve("verbena-for-guest.jar");
        if (!Files.exists(copy) || Files.mismatch(verbena, copy) != -1) {
            Files.copy(verbena, copy, StandardCopyOption.REPLACE_EXISTING);
        }
        return copy;
    }

    private static Path home(Class<?> type) throws IOException {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
