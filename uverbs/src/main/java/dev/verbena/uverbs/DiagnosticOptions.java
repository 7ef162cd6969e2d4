package dev.verbena.uverbs;

import dev.verbena.uverbs.fault.FaultPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What a run injects, checks and reports. */
public final class DiagnosticOptions {
    final FaultPlan faults;
    final long seed;
    final boolean strict;
    final Optional<Path> report;

    /**
     * Takes the values of {@code --fault}, {@code --seed}, {@code --strict} and {@code --report}.
     *
     * @throws IllegalArgumentException if a fault is not valid
     */
    public DiagnosticOptions(List<String> faults, @Nullable Long seed, boolean strict, @Nullable Path report) {
        this.faults = FaultPlan.parse(faults);
        // Short enough to type, and exact in every JSON parser.
        this.seed = seed != null ? seed : ThreadLocalRandom.current().nextInt(1_000_000_000);
        this.strict = strict;
        this.report = Optional.ofNullable(report);
    }
}
