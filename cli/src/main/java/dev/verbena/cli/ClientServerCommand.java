package dev.verbena.cli;

import dev.verbena.cli.args.Address;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that is a client of the given address, or with {@code --listen} a server. */
abstract class ClientServerCommand extends Subcommand {
    private final int defaultPort;
    private final List<String> clientOptions;

    @Parameters(
            arity = "0..1",
            paramLabel = "ADDR",
            converter = Address.Converter.class,
            description = "The server: HOST, HOST:PORT or [IPV6]:PORT.")
    private @Nullable Address peer;

    @Option(
            names = "--listen",
            paramLabel = "ADDR",
            converter = Address.Converter.class,
            description = "Is the server, at this address. :PORT means loopback.")
    private @Nullable Address listen;

    ClientServerCommand(int defaultPort, String... clientOptions) {
        this.defaultPort = defaultPort;
        this.clientOptions = List.of(clientOptions);
    }

    /** Refuses wrong usage of the command's own options, before any name is looked up. */
    abstract void checkOptions() throws IOException;

    abstract void serve(InetSocketAddress local) throws IOException;

    abstract void runClient(InetSocketAddress server) throws IOException, InterruptedException;

    void runWithNoAddress() throws IOException, InterruptedException {
        throw misuse("Give an address to call, or --listen ADDR");
    }

    @Override
    public final Integer call() throws IOException, InterruptedException {
        checkProviderOptions();
        if (listen != null) {
            if (peer != null) {
                throw misuse("Give an address to call or --listen, but not both");
            }
            checkServer(clientOptions);
        }
        checkOptions();
        if (listen != null) {
            serve(listen.resolve(defaultPort));
        } else if (peer != null) {
            runClient(resolvePeer(peer, defaultPort));
        } else {
            runWithNoAddress();
        }
        return ExitCode.OK;
    }
}
