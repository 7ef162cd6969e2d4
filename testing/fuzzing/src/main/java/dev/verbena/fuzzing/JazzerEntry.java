package dev.verbena.fuzzing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Named;

/** The class that Jazzer is aimed at. It passes each input on to a {@link FuzzTarget}. */
public final class JazzerEntry {
    private static @Nullable FuzzTarget target;

    private JazzerEntry() {}

    /** Makes the target that {@code fuzz.target} names, and writes its first inputs to the folder {@code fuzz.seeds}. */
    public static void fuzzerInitialize() throws ReflectiveOperationException, IOException {
        var constructor = Class.forName(System.getProperty("fuzz.target"))
                .asSubclass(FuzzTarget.class)
                .getDeclaredConstructor();
        constructor.setAccessible(true);
        FuzzTarget made = constructor.newInstance();
        target = made;
        List<byte[]> seeds = new ArrayList<>(made.seeds());
        KeptInputs.of(made.getClass()).stream().map(Named::getPayload).forEach(seeds::add);
        for (int index = 0; index < seeds.size(); index++) {
            Files.write(Path.of(System.getProperty("fuzz.seeds"), "seed-" + index), seeds.get(index));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        requireNonNull(target).play(input);
    }
}
