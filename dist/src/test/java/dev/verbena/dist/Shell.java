package dev.verbena.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs commands as a user would, in a folder of the test's. */
record Shell(Path folder) {
    static final String VERSION = System.getProperty("verbena.version");
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    /** Returns all that the script printed, once it has ended with status 0. */
    String run(String script) throws Exception {
        Path log = Files.createTempFile(folder, "output", ".txt");
        ProcessBuilder builder = new ProcessBuilder("bash", "-euo", "pipefail", "-c", script)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("XDG_CACHE_HOME", folder.resolve("cache").toString());
        // A cache that was made in the background would be written while the folder is removed.
        builder.environment().put("VERBENA_AOT", "off");
        builder.environment().put("CHECKOUT", CHECKOUT.toString());
        builder.environment().put("VERSION", VERSION);
        builder.environment()
                .put(
                        "MAVEN",
                        Path.of(System.getProperty("maven.home"), "bin", "mvn").toString());
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(110, TimeUnit.SECONDS))
                    .as("%s ended", script)
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        // The JVM says so when it finds options in the environment.
        String output = Files.readString(log).replaceAll("(?m)^(NOTE: )?Picked up .*\n", "");
        assertThat(process.exitValue())
                .as("the status of %s%n%s", script, output)
                .isZero();
        return output;
    }
}
