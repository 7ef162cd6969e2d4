package dev.verbena.acceptance.soak;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A native program that is both a server and its client, and checks the data that it moves. */
enum ProgramPair {
    RPING("rping", "rdmacm-utils") {
        @Override
        String server(Transfer transfer) {
            return rping(transfer) + " -s";
        }

        @Override
        String client(Transfer transfer) {
            return rping(transfer) + (transfer.isEndless() ? " -c" : " -c -v");
        }

        private String rping(Transfer transfer) {
            return "rping -V -a " + transfer.address().getHostAddress() + " -p " + transfer.port() + " -S "
                    + transfer.bytes() + (transfer.isEndless() ? "" : " -C " + transfer.rounds());
        }

        // A run announces each port that is bound with an abstract Unix socket. 106 is {@code RDMA_PS_TCP}.
        @Override
        boolean isListening(Transfer transfer) throws IOException {
            String address =
                    HexFormat.of().withUpperCase().formatHex(transfer.address().getAddress());
            return ProcFiles.hasSocket(
                    "unix", Pattern.compile("@verbena-run/\\d+/106%04x/%s$".formatted(transfer.port(), address)));
        }

        // Its status is 0 also after an early disconnect, so the rounds are counted.
        @Override
        boolean hasPassed(Transfer transfer, String server, String client) {
            long rounds =
                    client.lines().filter(line -> line.startsWith("ping data")).count();
            return rounds == transfer.rounds() && !client.contains("data mismatch");
        }

        @Override
        boolean hasSurvivorLearned(NativeProgram survivor) throws IOException {
            return !survivor.isAlive() || survivor.output().contains("DISCONNECT EVENT");
        }
    },

    PINGPONG("ibv_rc_pingpong", "ibverbs-utils") {
        // An endless one waits for events, so that its progress can be seen. Half of the others poll.
        @Override
        String server(Transfer transfer) {
            return "ibv_rc_pingpong -g 0 -c -p " + transfer.port() + " -s " + transfer.bytes() + " -n "
                    + transfer.rounds() + (transfer.isEndless() || transfer.rounds() % 2 == 0 ? " -e" : "");
        }

        @Override
        String client(Transfer transfer) {
            return server(transfer) + " " + transfer.address().getHostAddress();
        }

        @Override
        boolean isListening(Transfer transfer) throws IOException {
            Pattern listener = Pattern.compile("^ *\\d+: 0+:%04X [0:]+ 0A ".formatted(transfer.port()));
            return ProcFiles.hasSocket("tcp", listener) || ProcFiles.hasSocket("tcp6", listener);
        }

        // A failed check does not change its status.
        @Override
        boolean hasPassed(Transfer transfer, String server, String client) {
            return Stream.of(server, client)
                    .allMatch(text -> text.contains(transfer.rounds() + " iters in") && !text.contains("invalid data"));
        }

        // It uses no CM, so nothing tells an end that only waits for a message.
        @Override
        boolean hasSurvivorLearned(NativeProgram survivor) {
            return true;
        }
    };

    /** So many round trips of so many bytes, at the run's address. */
    record Transfer(InetAddress address, int port, int bytes, int rounds) {
        static final int ENDLESS = Integer.MAX_VALUE;

        boolean isEndless() {
            return rounds == ENDLESS;
        }
    }

    final String program;
    private final String debianPackage;

    ProgramPair(String program, String debianPackage) {
        this.program = program;
        this.debianPackage = debianPackage;
    }

    /** A sentence for each program that is not on the path. */
    static List<String> missingPrograms() {
        List<String> path = List.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1));
        return Stream.of(values())
                .filter(pair -> path.stream().noneMatch(folder -> Files.isExecutable(Path.of(folder, pair.program))))
                .map(pair -> pair.program + " is missing. Install Debian's package " + pair.debianPackage + ".")
                .toList();
    }

    abstract String server(Transfer transfer);

    abstract String client(Transfer transfer);

    abstract boolean isListening(Transfer transfer) throws IOException;

    /** Judges by the output of each end. */
    abstract boolean hasPassed(Transfer transfer, String server, String client);

    /** Whether an end has been told of its peer's death, as far as it must be. */
    abstract boolean hasSurvivorLearned(NativeProgram survivor) throws IOException;
}
