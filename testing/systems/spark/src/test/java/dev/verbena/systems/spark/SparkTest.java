package dev.verbena.systems.spark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.systems.harness.Report;
import dev.verbena.systems.harness.RunningProcess;
import dev.verbena.systems.harness.SystemRun;
import dev.verbena.systems.harness.SystemTest;
import dev.verbena.systems.harness.Transport;
import dev.verbena.systems.spark.Shuffle.Reduced;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@SystemTest
class SparkTest {
    private static final Shuffle SHUFFLE = new Shuffle(64);
    private static final String SIZE = Integer.toString(SHUFFLE.mebibytes());
    private static final String DRIVER = CheckedShuffles.class.getName();

    /** Each executor runs at least one of the map tasks, whose output the other's reduce tasks fetch. */
    private static final long LEAST_REMOTE_BYTES = ((long) SHUFFLE.mebibytes() << 20) / Shuffle.PARTITIONS;

    @Test
    void aLocalClusterStartedByTheCommandShufflesOverShm(SystemRun run) throws Exception {
        SparkHome home = SparkHome.create(run.folder().resolve("spark"));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(java, "-jar", "" + commandJar()));
        command.addAll(List.of("sdp", "--report", "report.json", "--"));
        command.addAll(SystemRun.java(sparkFlags(), DRIVER, Driver.LOCAL_CLUSTER, SIZE));

        String output =
                run.start("driver", command, home.environment("127.0.0.1")).awaitSuccess();

        Map<Long, Long> remoteBytes = remoteBytesByExecutor(completeJob(output, "first"));
        assertThat(remoteBytes).hasSize(2);
        long total = remoteBytes.values().stream().mapToLong(bytes -> bytes).sum();
        assertThat(total).isGreaterThanOrEqualTo(LEAST_REMOTE_BYTES);
        Report report = run.report();
        report.assertAllOver(Transport.SHM, total, total);
        remoteBytes.forEach(
                (pid, bytes) -> report.where(end -> end.pid() == pid).assertAllOver(Transport.SHM, 0, bytes));
    }

    @Test
    void workersInTwoNamespacesShuffleOverIwarpAndOutliveAKilledExecutor(SystemRun run) throws Exception {
        List<Namespace> hosts = Namespace.pair(run);
        Cluster cluster = new Cluster(run, "bind 192.0.2.0/24 * iwarp\nconnect 192.0.2.0/24 * iwarp\n");
        Namespace first = hosts.getFirst();
        String url = "spark://" + first.address() + ":7077";
        cluster.start("master", first, "org.apache.spark.deploy.master.Master", "--host", first.address())
                .awaitOutput("I have been elected leader");
        for (Namespace host : hosts) {
            String worker = "org.apache.spark.deploy.worker.Worker";
            cluster.start("worker-" + host.address(), host, worker, "--cores", "1", "--memory", "1g", url);
        }

        String output =
                cluster.start("driver", first, DRIVER, url, SIZE, "killed").awaitSuccess();

        long killed = Long.parseLong(Files.readString(run.folder().resolve("killed")));
        List<Reduced> before = completeJob(output, "first");
        List<Reduced> during = completeJob(output, "interrupted");
        List<Reduced> after = completeJob(output, "last");
        assertThat(remoteBytesByExecutor(before)).hasSize(2).containsKey(killed);
        assertThat(remoteBytesByExecutor(after)).hasSize(2).doesNotContainKey(killed);
        assertThat(after.stream().mapToLong(Reduced::remoteBytesRead).sum()).isGreaterThanOrEqualTo(LEAST_REMOTE_BYTES);

        // The report has the final counts only of executors that have exited in good order.
        List<Reduced> survivors = new ArrayList<>(before);
        survivors.addAll(during);
        survivors.addAll(after);
        survivors.removeIf(task -> task.pid() == killed);
        Map<Long, Long> remoteBytes = remoteBytesByExecutor(survivors);
        for (long pid : remoteBytes.keySet()) {
            Optional<ProcessHandle> executor = ProcessHandle.of(pid);
            if (executor.isPresent()) {
                executor.get().onExit().get(RunningProcess.DEADLINE.toSeconds(), TimeUnit.SECONDS);
            }
        }
        Report report = run.report();
        report.assertAllOver(Transport.IWARP, 0, 0);
        assertThat(remoteBytes).hasSize(2);
        remoteBytes.forEach((pid, bytes) ->
                report.where(end -> end.pid() == pid && crossesTheLink(end)).assertAllOver(Transport.IWARP, 0, bytes));
    }

    /** Starts Spark's processes with the agent in their environment, which is how a worker's executors get it. */
    private static final class Cluster {
        private final SystemRun run;
        private final String agent;

        Cluster(SystemRun run, String rules) throws IOException {
            this.run = run;
            agent = run.agentFlags(rules).getFirst();
        }

        RunningProcess start(String name, Namespace host, String mainClass, String... arguments) throws IOException {
            var environment = new HashMap<>(
                    SparkHome.create(run.folder().resolve(host.address())).environment(host.address()));
            environment.put("JAVA_TOOL_OPTIONS", '"' + agent + '"');
            return run.start(name, host.enter(SystemRun.java(sparkFlags(), mainClass, arguments)), environment);
        }
    }

    private static Path commandJar() {
        return SystemRun.agentJar().resolve("../../../cli/target/verbena.jar").normalize();
    }

    private static List<String> sparkFlags() {
        List<String> flags = new ArrayList<>(SparkHome.JVM_FLAGS);
        flags.add("-Dspark.executor.extraJavaOptions=" + String.join(" ", SystemRun.SHORT_RUN_FLAGS));
        flags.add("-Dspark.shuffle.io.retryWait=1s");
        return flags;
    }

    /** Returns the job's reduce tasks, each of which has checked its own records. */
    private static List<Reduced> completeJob(String output, String job) {
        List<Reduced> tasks = Pattern.compile(job + ": pid=(\\d+) records=(\\d+) remoteBytesRead=(\\d+)")
                .matcher(output)
                .results()
                .map(line -> new Reduced(
                        Long.parseLong(line.group(1)), Integer.parseInt(line.group(2)), Long.parseLong(line.group(3))))
                .toList();
        assertThat(tasks).as("the reduce tasks of the %s job", job).hasSize(Shuffle.PARTITIONS);
        assertThat(tasks.stream().mapToInt(Reduced::records).sum()).isEqualTo(SHUFFLE.records());
        return tasks;
    }

    private static Map<Long, Long> remoteBytesByExecutor(List<Reduced> tasks) {
        return tasks.stream().collect(groupingBy(Reduced::pid, summingLong(Reduced::remoteBytesRead)));
    }

    private static boolean crossesTheLink(Report.Connection end) {
        return !host(end.local()).equals(host(end.remote()));
    }

    private static String host(String address) {
        return address.substring(0, address.lastIndexOf(':'));
    }
}
