package dev.verbena.systems.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * One test's processes, which end with the test. Their commands, output, rules and report stay in {@link #folder}, under
 * the module's {@code target/runs}.
 */
public final class SystemRun implements AutoCloseable {
    /** In runs this short, the optimising compiler takes more time than it saves. */
    public static final List<String> SHORT_RUN_FLAGS = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

    private final Path folder;
    private final List<RunningProcess> processes = new CopyOnWriteArrayList<>();
    private final Thread exitHook = new Thread(this::killAll);

    SystemRun(Path folder) {
        this.folder = folder;
        Runtime.getRuntime().addShutdownHook(exitHook);
    }

    /** Returns the working directory of the processes, which was empty when the test began. */
    public Path folder() {
        return folder;
    }

    /** Returns the module's main classes and its runtime dependencies, which include nothing of Verbena's. */
    public static String classPath() throws IOException {
        return target().resolve("classes")
                + File.pathSeparator
                + Files.readString(target().resolve("system.classpath")).strip();
    }

    public static Path agentJar() {
        Path jar = Path.of(System.getProperty("verbena.agent")).normalize();
        assertThat(jar).as("the agent, which Maven's package phase builds").isRegularFile();
        return jar;
    }

    /** Returns a port that was free a moment ago, for a system that cannot take port 0. */
    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Returns the JVM flags that select the transport. All the JVMs of a test add to one {@link #report}. */
    public List<String> agentFlags(Transport transport) throws IOException {
        return switch (transport) {
            case TCP -> List.of();
            case SHM -> List.of(agentFlag());
            case IWARP -> agentFlags("bind * * iwarp\nconnect * * iwarp\n");
        };
    }

    /** Returns the JVM flags for the agent with these rules. */
    public List<String> agentFlags(String rules) throws IOException {
        Path file = Files.writeString(Files.createTempFile(folder, "rules", ".txt"), rules);
        return List.of(agentFlag() + ",rules=" + file);
    }

    /** Returns the command for a JVM on {@link #classPath}. A later flag overrides an earlier one. */
    public static List<String> java(List<String> flags, String mainClass, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(SHORT_RUN_FLAGS);
        command.addAll(List.of("-cp", classPath()));
        command.addAll(flags);
        command.add(mainClass);
        command.addAll(List.of(arguments));
        return command;
    }

    /** Starts a JVM on {@link #classPath}, whose output goes to {@code name.log}. */
    public RunningProcess start(String name, Transport transport, Class<?> main, String... arguments)
            throws IOException {
        return start(name, java(agentFlags(transport), main.getName(), arguments), Map.of());
    }

    /** Starts any command, whose output goes to {@code name.log}. */
    public RunningProcess start(String name, List<String> command, Map<String, String> environment) throws IOException {
        Files.writeString(folder.resolve(name + ".command"), String.join(" ", command) + "\n");
        Path log = folder.resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        RunningProcess running = new RunningProcess(name, builder.start(), log);
        processes.add(running);
        return running;
    }

    /** Reads the agent's report. A JVM's connections are certain to be in it only once that JVM has exited. */
    public Report report() {
        return Report.read(reportFile());
    }

    @Override
    public void close() {
        killAll();
        Runtime.getRuntime().removeShutdownHook(exitHook);
    }

    static Path target() {
        return Path.of(System.getProperty("verbena.target"));
    }

    private String agentFlag() {
        return "-javaagent:" + agentJar() + "=report=" + reportFile();
    }

    private Path reportFile() {
        return folder.resolve("report.json");
    }

    private void killAll() {
        processes.reversed().forEach(RunningProcess::kill);
    }
}
