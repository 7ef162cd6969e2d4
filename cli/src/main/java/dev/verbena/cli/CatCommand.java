package dev.verbena.cli;

import dev.verbena.cli.args.Seconds;
import dev.verbena.cli.cat.BackgroundTask;
import dev.verbena.cli.cat.SocketRelay;
import dev.verbena.cli.process.StandardStreams;
import dev.verbena.cli.serve.Server;
import dev.verbena.sdp.Sdp;
import dev.verbena.sdp.SdpServerSocket;
import dev.verbena.sdp.SdpSocket;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "cat",
        description = {
            "Joins standard input and output to one SDP connection, as netcat does.",
            "The end of the input half-closes it. Exits when both directions have ended. The default port is "
                    + CatCommand.DEFAULT_PORT + "."
        },
        customSynopsis = {"verbena cat ADDR [OPTIONS]", "       verbena cat --listen ADDR [OPTIONS]"})
final class CatCommand extends ClientServerCommand {
    static final int DEFAULT_PORT = 7471;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "How long to try to connect. Default: 10.")
    private Duration timeout = Duration.ofSeconds(10);

    CatCommand() {
        super(DEFAULT_PORT, "--timeout");
    }

    @Override
    void checkOptions() throws IOException {
        if (options().json()) {
            throw misuse("--json does not apply to cat, whose output is the peer's bytes");
        }
        if (timeout.isZero()) {
            throw misuse("--timeout must be more than 0");
        }
        checkStandardInput();
        StandardStreams.checkOutput();
    }

    @Override
    void serve(InetSocketAddress local) throws IOException {
        try (Device device = Device.at(local.getAddress(), options().deviceOptions());
                Sdp sdp = Sdp.on(device)) {
            relay(acceptOne(sdp, local));
        } catch (InterruptedException stopped) {
            // A signal is the way to end a server.
        }
    }

    private SdpSocket acceptOne(Sdp sdp, InetSocketAddress local) throws IOException, InterruptedException {
        try (SdpServerSocket listener = sdp.newServerSocket()) {
            listener.bind(local, 1);
            err().println(Server.READY + Addresses.format((InetSocketAddress) listener.getLocalSocketAddress()));
            return BackgroundTask.await(BackgroundTask.start("verbena-accept", listener::accept));
        }
    }

    @Override
    void runClient(InetSocketAddress server) throws IOException, InterruptedException {
        try (Device device = options().openToward(server);
                Sdp sdp = Sdp.on(device)) {
            SdpSocket socket = sdp.newSocket();
            relay(BackgroundTask.await(BackgroundTask.start("verbena-connect", () -> {
                socket.connect(server, Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE));
                return socket;
            })));
        }
    }

    private static void relay(SdpSocket socket) throws IOException, InterruptedException {
        new SocketRelay(socket, StandardStreams.input(), StandardStreams.output()).run();
    }
}
