package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.args.Address;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A command that runs on a thread of this JVM. Closing it stops it, as a signal would. */
public final class Run implements AutoCloseable {
    public static final Duration DEADLINE = Duration.ofSeconds(60);

    private final Output out = new Output();
    private final Output err = new Output();
    private final FutureTask<Integer> status;
    private final Thread thread;

    private Run(String[] args) {
        status = new FutureTask<>(() -> Verbena.run(new PrintWriter(out), new PrintWriter(err), args));
        thread = Thread.ofPlatform().daemon().start(status);
    }

    public static Run start(String arguments) {
        return new Run(arguments.isEmpty() ? new String[0] : arguments.split(" "));
    }

    /** For arguments that hold spaces. */
    public static Run start(List<String> arguments) {
        return new Run(arguments.toArray(String[]::new));
    }

    /** Runs a command to its end, and checks its exit status. */
    public static Run exiting(int status, String arguments) throws Exception {
        return start(arguments).awaitExit(status);
    }

    /** Discovery uses a fixed port, so each JVM of a test run needs an address of its own. */
    public static String ownLoopbackAddress() {
        long pid = ProcessHandle.current().pid();
        return "127.44." + (pid >> 8 & 0xFF) + "." + (pid & 0xFF);
    }

    public Run awaitExit(int expected) throws Exception {
        assertThat(status.get(DEADLINE.toSeconds(), TimeUnit.SECONDS)).as(err()).isEqualTo(expected);
        return this;
    }

    /** Where a server listens, once it does. */
    public String address() throws InterruptedException {
        return err.await(Pattern.compile("listening on (\\S+)\\R")).group(1);
    }

    public InetSocketAddress socketAddress() throws Exception {
        return Address.parse(address()).resolve(0);
    }

    public void awaitLog(String text) throws InterruptedException {
        err.await(Pattern.compile(Pattern.quote(text)));
    }

    public void awaitOutput(String text) throws InterruptedException {
        out.await(Pattern.compile(Pattern.quote(text)));
    }

    public String out() {
        return out.toString();
    }

    public String err() {
        return err.toString();
    }

    public JsonNode json() {
        return JsonMapper.shared().readTree(out());
    }

    @Override
    public void close() throws InterruptedException {
        thread.interrupt();
        assertThat(thread.join(DEADLINE)).as("the command stopped").isTrue();
    }
}
