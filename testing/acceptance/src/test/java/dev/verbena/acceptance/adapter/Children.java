package dev.verbena.acceptance.adapter;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Starts the run's processes, each with its files in the work folder, and ends the waits for them on a signal. */
final class Children {
    private final Path folder;
    private final List<String> javaFlags;
    private final CountDownLatch stop = new CountDownLatch(1);
    private int started;

    /** Every JVM gets the flags. */
    Children(Path folder, List<String> javaFlags) {
        this.folder = folder;
        this.javaFlags = javaFlags;
    }

    Path folder() {
        return folder;
    }

    Child start(List<String> command) throws IOException, StoppedException {
        return start(command, nextFiles());
    }

    /** Starts a JVM with this one's class path. These flags come last, so that they win over the user's. */
    Child startJava(Class<?> main, List<String> flags, String... arguments) throws IOException, StoppedException {
        Path files = nextFiles();
        List<String> command = new ArrayList<>(List.of(jdkTool("java")));
        // The launchers of 'verbena' choose this collector too, so the figures are those that a user would get.
        if (javaFlags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use.*GC"))) {
            command.add("-XX:+UseSerialGC");
        }
        command.addAll(List.of("-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:-CreateCoredumpOnCrash"));
        command.addAll(javaFlags);
        command.add("--enable-native-access=ALL-UNNAMED");
        command.add("-XX:ErrorFile=" + files.toString().replace("%", "%%") + Child.CRASH_LOG + "%p.log");
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        return start(command, files);
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    private Child start(List<String> command, Path files) throws IOException, StoppedException {
        pause(Duration.ZERO);
        return new Child(this, command, files);
    }

    private Path nextFiles() {
        return folder.resolve(Integer.toString(++started));
    }

    /** May be called by any thread. */
    void stop() {
        stop.countDown();
    }

    void pause(Duration time) throws StoppedException {
        try {
            if (stop.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new StoppedException();
            }
        } catch (InterruptedException e) {
            throw new StoppedException();
        }
    }
}
