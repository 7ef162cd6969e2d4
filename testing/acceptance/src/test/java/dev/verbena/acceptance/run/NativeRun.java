package dev.verbena.acceptance.run;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs bash scripts for one test, under {@code verbena run} or beside it. They run as {@code nobody} if the tests run as
 * root, in a folder of their own, with {@code verbena} on the path and with the functions of {@code functions.sh}. What is
 * still running when the test ends is killed.
 */
public final class NativeRun implements AutoCloseable {
    private static final String NOBODY = "65534";

    private final Installation installation = Installation.shared();
    private final Path folder = Files.createTempDirectory("verbena-test");
    private final List<RunningScript> started = new ArrayList<>();
    private Duration deadline = Duration.ofMinutes(2);

    public NativeRun() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        if (isRoot()) {
            Files.setAttribute(folder, "unix:uid", Integer.valueOf(NOBODY));
        }
        copy("functions.sh");
    }

    public static boolean isRoot() throws IOException {
        return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
    }

    /** For programs that exchange their addresses over TCP. It is free in the RDMA CM's port space too. */
    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0)) {
            return socket.getLocalPort();
        }
    }

    /** The scripts' working directory and home. */
    public Path folder() {
        return folder;
    }

    /** Sets the limit on each wait for the scripts that are started from now on. */
    public NativeRun withDeadline(Duration limit) {
        deadline = limit;
        return this;
    }

    /** Runs a script under {@code verbena run} with these options and {@code --report}, and waits for its end. */
    public Outcome run(String script, String... options) throws IOException, InterruptedException {
        return start(script, options).finish();
    }

    public RunningScript start(String script, String... options) throws IOException {
        List<String> words = new ArrayList<>(List.of(installation.launcher().toString(), "run"));
        words.addAll(List.of("--report", RunningScript.file(nextFiles(), "json").toString()));
        words.addAll(List.of(options));
        words.add("--");
        return launch(script, words, true);
    }

    /** Runs a server that listens on a TCP port, and then its client, in one run. Both must succeed. */
    public Outcome runPair(int tcpPort, String server, String client, String... options)
            throws IOException, InterruptedException {
        return run(server + " &\nawait_tcp " + tcpPort + "\n" + client + "\nwait $!", options);
    }

    /** Runs a script that is not under {@code verbena run}, and may start that itself. */
    public Outcome shell(String script) throws IOException, InterruptedException {
        return startShell(script).finish();
    }

    public RunningScript startShell(String script) throws IOException {
        return launch(script, List.of(), true);
    }

    /** As {@link #startShell}, but as the user who runs the tests. */
    public RunningScript startPrivilegedShell(String script) throws IOException {
        return launch(script, List.of(), false);
    }

    /** Builds NAME.c, a resource of this package, into the program ./NAME. The flags name its libraries too. */
    public void compile(String name, String flags) throws IOException, InterruptedException {
        Programs.require("/usr/include/infiniband/verbs.h", "libibverbs-dev");
        Programs.require("/usr/include/rdma/rdma_cma.h", "librdmacm-dev");
        copy(name + ".c");
        shell("gcc -Wall -Wextra -Werror -g -o %1$s %1$s.c %2$s".formatted(name, flags))
                .assertStatus(0);
    }

    /** Puts a resource of this package in the folder. */
    public void copy(String resource) throws IOException {
        Path file = folder.resolve(resource);
        Files.createDirectories(file.getParent());
        try (InputStream bytes = requireNonNull(NativeRun.class.getResourceAsStream(resource), resource)) {
            Files.write(file, bytes.readAllBytes());
        }
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    }

    private RunningScript launch(String script, List<String> wrapper, boolean unprivileged) throws IOException {
        Programs.requireThoseIn(script);
        // A build that runs in the background ignores SIGINT, which the scripts would inherit.
        List<String> words = new ArrayList<>(List.of("env", "--default-signal"));
        if (unprivileged && isRoot()) {
            words.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        }
        words.addAll(wrapper);
        words.addAll(List.of("bash", "-c", "set -euo pipefail; source ./functions.sh\n" + script));
        ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        installation.launcher().getParent() + ":" + Programs.PATH,
                        "HOME",
                        folder.toString(),
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "VERBENA_AOT",
                        "off",
                        // In runs this short, the optimising compiler takes more time than it saves.
                        "VERBENA_JAVA_OPTS",
                        "-XX:TieredStopAtLevel=1"));
        started.add(new RunningScript(script, builder, nextFiles(), deadline));
        return started.getLast();
    }

    private Path nextFiles() {
        return folder.resolve("script-" + started.size());
    }

    @Override
    public void close() {
        started.forEach(RunningScript::kill);
        Installation.delete(folder);
    }

    /** Gives each test its own, and closes it afterwards. */
    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == NativeRun.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            ExtensionContext.Store store = context.getStore(ExtensionContext.Namespace.create(context.getUniqueId()));
            try {
                if (store.get(NativeRun.class) == null) {
                    store.put(NativeRun.class, new NativeRun());
                }
            } catch (IOException e) {
                throw new AssertionError("The test's folder could not be made", e);
            }
            return store.get(NativeRun.class);
        }
    }
}
