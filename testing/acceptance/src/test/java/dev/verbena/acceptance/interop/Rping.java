package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;

/** Linux's {@code rping}, in the guest. */
final class Rping {
    private Rping() {}

    /** Starts a server for one connection, and waits until it listens. */
    static Command serve(Lab lab, InetSocketAddress address, int size) throws IOException, InterruptedException {
        return lab.guestServer(address, script("-s", address, size));
    }

    static String clientScript(InetSocketAddress server, int size, int rounds) {
        return script("-c -C " + rounds, server, size);
    }

    /** Counts rounds, because rping's exit status is 0 even when its peer hangs up early. */
    static void assertRounds(Command rping, int rounds) throws IOException, InterruptedException {
        String output = rping.awaitSuccess();
        assertThat(output.lines().filter(line -> line.contains("ping data: ")).count())
                .as("the rounds in%n%s", output)
                .isEqualTo(rounds);
    }

    static String script(String role, InetSocketAddress address, int size) {
        return "rping %s -V -v -a %s -p %d -S %d | stdbuf -oL cut -c -80"
                .formatted(role, address.getAddress().getHostAddress(), address.getPort(), size);
    }

    static String text(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
