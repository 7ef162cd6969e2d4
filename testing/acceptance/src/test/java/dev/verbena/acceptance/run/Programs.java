package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Other people's programs that the tests run. One that is missing fails the test, with the name of its package. */
public final class Programs {
    static final String PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

    /** Debian's package for each pattern of names. {@code .ci/run} installs them. */
    private static final Map<String, String> PACKAGES = Map.of(
            "ibv_(devices|devinfo|asyncwatch|\\w+_pingpong)", "ibverbs-utils",
            "rping|ucmatose|udaddy|rstream|riostream|mckey|rdma_client|rdma_server", "rdmacm-utils",
            "ib_(write|read|send|atomic)_(bw|lat)", "perftest",
            "qperf", "qperf",
            "fio", "fio",
            "ucx_(perftest|info)", "ucx-utils",
            "fi_(pingpong|info)", "libfabric-bin",
            "mpirun|mpicc", "openmpi-bin",
            "gcc", "gcc",
            "gdb", "gdb");

    private static final Path NEW_RDMA_CORE =
            Path.of(System.getenv().getOrDefault("VERBENA_NEW_RDMA_CORE", "/opt/verbena/rdma-core"));

    private Programs() {}

    /** Checks each of the known programs that the script names. */
    static void requireThoseIn(String script) {
        PACKAGES.forEach((names, debian) -> Pattern.compile("(?<![\\w/.-])(" + names + ")(?![\\w/.-])")
                .matcher(script)
                .results()
                .map(MatchResult::group)
                .forEach(program -> require(program, debian)));
    }

    /** The name is that of a program on the path, or the absolute path of any file. */
    public static void require(String name, String debianPackage) {
        assertThat(Stream.of(PATH.split(":", -1))
                        .anyMatch(folder -> Files.exists(Path.of(folder).resolve(name))))
                .withFailMessage("%s is missing. Install Debian's package %s, as .ci/run does.", name, debianPackage)
                .isTrue();
    }

    /** A program of conda-forge's rdma-core, which is much newer than Debian's. */
    public static Path ofNewRdmaCore(String name) {
        Path program = NEW_RDMA_CORE.resolve("bin").resolve(name);
        assertThat(Files.exists(program))
                .withFailMessage(
                        "%s is missing. Run 'micromamba create -p %s -c conda-forge rdma-core' as .ci/run does, or name"
                                + " another prefix in VERBENA_NEW_RDMA_CORE.",
                        program, NEW_RDMA_CORE)
                .isTrue();
        return program;
    }
}
