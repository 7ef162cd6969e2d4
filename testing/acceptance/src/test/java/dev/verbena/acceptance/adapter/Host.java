package dev.verbena.acceptance.adapter;

import static java.util.stream.Collectors.joining;

import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.doctor.FindingListing;
import dev.verbena.cli.output.Text;
import dev.verbena.doctor.Doctor;
import dev.verbena.doctor.Snapshot;
import dev.verbena.verbs.host.Memlock;
import dev.verbena.verbs.host.read.HostFile;
import dev.verbena.verbs.host.read.HostView;
import dev.verbena.verbs.host.read.MemlockReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** What the report says of the host. It only reads files, so a faulty adapter cannot crash it. */
final class Host {
    private static final Pattern LIBIBVERBS = Pattern.compile("libibverbs\\.so\\.1\\.[0-9]+\\.([0-9.]+)");

    private Host() {}

    static void describe(Report report) throws IOException {
        Snapshot snapshot = Snapshot.take();
        var checked = Doctor.check(List.of(snapshot));
        String json = checked.toJson();
        report.fact("JDK", System.getProperty("java.vendor") + " " + Runtime.version());
        report.fact(
                "Host",
                "%s, %s, %d x %s"
                        .formatted(
                                snapshot.name(),
                                valueIn("etc/os-release", "PRETTY_NAME=").orElse("an unknown system"),
                                Runtime.getRuntime().availableProcessors(),
                                valueIn("proc/cpuinfo", "model name").orElse("an unknown processor")));
        report.fact("Kernel", System.getProperty("os.version") + " " + System.getProperty("os.arch"));
        // The name of libibverbs's file ends with the release of rdma-core.
        report.fact(
                "rdma-core",
                LIBIBVERBS
                        .matcher(json)
                        .results()
                        .map(name -> name.group(1) + " (" + name.group() + ")")
                        .findFirst()
                        .orElse("unknown"));
        report.fact(
                "Memlock",
                memlockLimit().isPresent() ? Sizes.format(memlockLimit().getAsLong()) : "no limit");
        report.fact(
                "Doctor",
                checked.findings().isEmpty()
                        ? "no findings"
                        : checked.findings().stream()
                                .map(finding -> Text.lowerCase(finding.severity()) + "[" + finding.check() + "]")
                                .distinct()
                                .collect(joining(", ")));
        StringWriter listing = new StringWriter();
        FindingListing.print(new PrintWriter(listing), List.of(snapshot), checked);
        report.section("Doctor", listing.toString());
        report.attach("Doctor's JSON", json);
    }

    /** The limit on locked memory, if one binds this process. */
    static OptionalLong memlockLimit() {
        Memlock memlock = MemlockReader.read(HostView.ofThisProcess().process());
        return memlock.exempt().orElse(false) ? OptionalLong.empty() : memlock.limit();
    }

    /** The rest of the first line of a file that begins with the key, without its punctuation. */
    static Optional<String> valueIn(String file, String key) {
        HostFile root = HostView.ofThisProcess().root();
        return root.resolve(file).lines().orElse(List.of()).stream()
                .filter(line -> line.startsWith(key))
                .map(line -> line.substring(key.length()).replaceAll("^[\\s:\"]+|\"$", ""))
                .findFirst();
    }
}
