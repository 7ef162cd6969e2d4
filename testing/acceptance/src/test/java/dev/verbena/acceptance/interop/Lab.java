package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One test's use of the lab, whose namespace this JVM is in. When the test ends, what it started is stopped, and a
 * warning or oops from the guest's kernel fails it. Its commands, their output and its captures stay under
 * {@code target/interop}.
 */
public final class Lab {
    /** For any one wait. Generous, since the guest is emulated and the machine may be busy. */
    public static final Duration DEADLINE = Duration.ofMinutes(2);

    static final Path CHECKOUT =
            Path.of(System.getProperty("verbena.checkout", "../..")).normalize();
    private static final String NUMBER = System.getenv().getOrDefault("LAB_NUMBER", "1");
    /** The folder that both sides can write. */
    static final Path SHARE = Path.of(NUMBER.equals("1") ? "/tmp/rdma-lab" : "/tmp/rdma-lab-" + NUMBER);

    static final Path JAR = CHECKOUT.resolve("cli/target/verbena.jar");
    private static final GuestJava GUEST_JAVA = new GuestJava(JAR, SHARE);
    private static final Pattern KERNEL_TROUBLE =
            Pattern.compile("WARNING:|BUG:|Oops|Call Trace:|general protection|segfault|blocked for more than");
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(7200);
    // Starts at 0, so that the first test also answers for the boot.
    private static final AtomicInteger KERNEL_LINES_CHECKED = new AtomicInteger();

    private final Path folder;
    private final List<Command> commands = new ArrayList<>();
    private final List<Command> guestCommands = new ArrayList<>();
    private final List<Capture> captures = new ArrayList<>();

    /** A condition that is asked again and again. */
    interface Condition {
        boolean holds() throws IOException, InterruptedException;
    }

    Lab(String testName) throws IOException, InterruptedException {
        if (NetworkInterface.getByInetAddress(Link.IWARP_IPV4.host()) == null || !Files.isDirectory(SHARE)) {
            throw new IllegalStateException("This JVM is not in the lab's namespace: run ./check interop");
        }
        folder = Files.createDirectories(CHECKOUT.resolve("testing/acceptance/target/interop/" + testName));
        Files.writeString(folder.resolve("commands.txt"), "");
        if (KERNEL_LINES_CHECKED.get() == 0) {
            checkKernelLog();
        }
    }

    /** The address with a port that no other test of this run has used. */
    public InetSocketAddress freshPort(InetAddress address) {
        return new InetSocketAddress(address, NEXT_PORT.getAndIncrement());
    }

    /** Starts a program on this side. */
    public Command host(String... words) throws IOException {
        return start(String.join(" ", words), List.of(words));
    }

    /** Starts the {@code verbena} command on this side, from the jar that was just built. */
    public Command verbena(String arguments) throws IOException {
        return verbena(List.of(), arguments);
    }

    /** With more flags for the JVM. */
    public Command verbena(List<String> flags, String arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        // These runs are short, and an optimizing compiler would only take a core from the guest.
        var launch = Stream.of(
                        List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                        flags,
                        List.of("-jar", JAR.toString()))
                .flatMap(List::stream);
        return start(
                "verbena " + arguments,
                Stream.concat(launch, Stream.of(arguments.split(" +"))).toList());
    }

    /** Starts a bash script in the guest. A pipeline fails if any part of it does. */
    public Command guest(String script) throws IOException {
        return guest(script, DEADLINE);
    }

    /** As {@link #guest(String)}, for a script that may run for longer than the deadline. */
    public Command guest(String script, Duration lifetime) throws IOException {
        String quoted = "'" + script.replace("'", "'\\''") + "'";
        // timeout leads a process group, and passes a signal on to all of it.
        Command command = inGuest(
                script,
                "mkdir -p /run/tests; timeout -k 5 %d bash -o pipefail -c %s & touch /run/tests/$!; wait $!; status=$?; rm /run/tests/$!; exit $status"
                        .formatted(lifetime.toSeconds(), quoted),
                lifetime);
        guestCommands.add(command);
        return command;
    }

    /** A script for the guest that runs the {@code verbena} command. */
    public String verbenaScript(String arguments) throws IOException {
        return GUEST_JAVA.verbena(arguments);
    }

    /** A script for the guest that runs a test's class. It can use its own package, Verbena and AssertJ. */
    public String javaScript(Class<?> main, String arguments) throws IOException {
        return GUEST_JAVA.main(main, arguments);
    }

    /** Starts a script in the guest, and waits until it listens for RDMA connections at the address. */
    public Command guestServer(InetSocketAddress address, String script) throws IOException, InterruptedException {
        Command server = guest(script);
        // The connection manager lists a listener just before siw has made its socket listen.
        String probe = isOnRoce(address) ? "rdma resource show cm_id state LISTEN src-port " : "ss -Hltn sport = :";
        boolean settled = await(() -> !server.isRunning()
                || !inGuest("a look for the listener", probe + address.getPort())
                        .awaitSuccess()
                        .isBlank());
        if (!settled || !server.isRunning()) {
            throw new AssertionError(script + " does not listen. It printed:\n" + server.output());
        }
        return server;
    }

    /** Compiles {@code testing/lab/NAME.c} against rdma-core, and returns where the guest finds the program. */
    public Path compile(String name) throws IOException, InterruptedException {
        Path program = SHARE.resolve(name);
        String source = CHECKOUT.resolve("testing/lab/" + name + ".c").toString();
        host("gcc", "-Wall", "-Wextra", "-Werror", "-o", program.toString(), source, "-lrdmacm", "-libverbs")
                .awaitSuccess();
        return program;
    }

    /** Starts to record a link. Nothing sent after this returns is missed. */
    public Capture capture(Link link) throws IOException, InterruptedException {
        return capture(link.tap(), link.guest());
    }

    /** As {@link #capture(Link)}, for what this side sends to itself. */
    public Capture captureLoopback() throws IOException, InterruptedException {
        // Otherwise the packets of one GSO send cross loopback, and are recorded, as one datagram.
        host("ethtool", "-K", "lo", "tx-udp-segmentation", "off").awaitSuccess();
        return capture("lo", InetAddress.getLoopbackAddress());
    }

    private Capture capture(String interfaceName, InetAddress farEnd) throws IOException, InterruptedException {
        Capture capture = new Capture(this, interfaceName, farEnd, folder.resolve(commands.size() + ".pcap"));
        captures.add(capture);
        return capture;
    }

    /** What the guest's kernel has logged during this test. */
    public List<String> kernelLog() throws IOException, InterruptedException {
        return inGuest("dmesg", "dmesg | tail -n +" + (KERNEL_LINES_CHECKED.get() + 1))
                .awaitSuccess()
                .lines()
                .toList();
    }

    /** Waits for a condition that gives no signal of its own, and returns false if the deadline comes first. */
    static boolean await(Condition condition) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (!condition.holds()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            Thread.sleep(20);
        }
        return true;
    }

    void finish() throws IOException, InterruptedException {
        try {
            if (guestCommands.stream().anyMatch(Command::isRunning)) {
                inGuest("stopping the guest's commands", "cd /run/tests && kill *")
                        .awaitExit();
                for (Command command : guestCommands) {
                    command.awaitExit();
                }
            }
            for (Capture capture : captures) {
                capture.stop();
            }
            checkKernelLog();
        } finally {
            for (Command command : commands) {
                command.kill();
            }
        }
    }

    private void checkKernelLog() throws IOException, InterruptedException {
        List<String> lines = kernelLog();
        KERNEL_LINES_CHECKED.addAndGet(lines.size());
        assertThat(String.join("\n", lines)).as("the guest's kernel log").doesNotContainPattern(KERNEL_TROUBLE);
    }

    private static boolean isOnRoce(InetSocketAddress address) {
        return List.of(Link.ROCE_IPV4.guest(), Link.ROCE_IPV6.guest()).contains(address.getAddress());
    }

    private Command inGuest(String name, String script) throws IOException {
        return inGuest(name, script, DEADLINE);
    }

    private Command inGuest(String name, String script, Duration patience) throws IOException {
        return start(
                "in the guest: " + name,
                List.of(CHECKOUT.resolve("testing/lab/lab").toString(), "guest", script),
                patience);
    }

    private Command start(String name, List<String> words) throws IOException {
        return start(name, words, DEADLINE);
    }

    private Command start(String name, List<String> words, Duration patience) throws IOException {
        String log = commands.size() + ".log";
        Files.writeString(folder.resolve("commands.txt"), log + "\t" + name + "\n", StandardOpenOption.APPEND);
        Command command = new Command('"' + name + '"', words, folder.resolve(log), patience);
        commands.add(command);
        return command;
    }
}
