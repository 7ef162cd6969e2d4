package dev.verbena.acceptance.adapter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Shows where the threads of a hung JVM wait, as the kernel and the JVM each see it. */
final class ThreadDump {
    private static final Duration JCMD_DEADLINE = Duration.ofSeconds(60);

    private ThreadDump() {}

    static String of(Child hung, Children children) throws IOException, StoppedException {
        StringBuilder dump = new StringBuilder();
        for (ProcessHandle process : hung.processes()) {
            dump.append("Process ").append(process.pid()).append(", as the kernel sees it:\n");
            dump.append(kernelView(process.pid())).append('\n');
            // Only this dump has the virtual threads, and only the next finds deadlocks.
            Path file = children.folder().resolve("threads-" + process.pid());
            String said = jcmd(children, process, "Thread.dump_to_file", "-overwrite", '"' + file.toString() + '"');
            dump.append(Files.exists(file) ? Texts.read(file) + jcmd(children, process, "Thread.print") : said);
        }
        return dump.toString();
    }

    /** This works even if a thread that is stuck in a driver keeps the JVM from answering. */
    private static String kernelView(long pid) {
        StringBuilder view = new StringBuilder();
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
            for (Path thread : threads.sorted().toList()) {
                String stat = valueOf(thread.resolve("stat"));
                String upToState = stat.substring(0, Math.min(stat.length(), stat.lastIndexOf(')') + 3));
                view.append(upToState + " " + valueOf(thread.resolve("wchan")) + "\n");
            }
        } catch (IOException e) {
            view.append("Its threads could not be listed: " + e + "\n");
        }
        return view.toString();
    }

    private static String valueOf(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            return "?";
        }
    }

    private static String jcmd(Children children, ProcessHandle process, String... command)
            throws IOException, StoppedException {
        String tool = Children.jdkTool("jcmd");
        if (!Files.isExecutable(Path.of(tool))) {
            return "This Java runtime has no jcmd, so there are no stack traces.\n";
        }
        List<String> words = Stream.concat(Stream.of(tool, Long.toString(process.pid())), Stream.of(command))
                .toList();
        try (Child jcmd = children.start(words)) {
            return jcmd.await(JCMD_DEADLINE) ? jcmd.output() + jcmd.errors() : "The JVM did not answer jcmd.\n";
        }
    }
}
