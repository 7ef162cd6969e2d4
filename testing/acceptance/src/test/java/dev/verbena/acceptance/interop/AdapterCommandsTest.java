package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The commands with {@code --provider ibverbs}, inside the guest, on each of its kernel devices. {@link KernelContractTest}
 * runs {@code bench}.
 */
@Interop
@Lengthy
class AdapterCommandsTest {
    private static final int ROUNDS = 3;
    private static final int SIZE = 60_000;

    @ParameterizedTest
    @EnumSource(names = {"ROCE_IPV4", "IWARP_IPV4"})
    void pingCallsRping(Link link, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(link.guest());
        Command rping = Rping.serve(lab, address, SIZE);

        lab.guest(verbena(lab, "ping %s --count %d --size %d --timeout 60".formatted(text(address), ROUNDS, SIZE)))
                .awaitSuccess();

        Rping.assertRounds(rping, ROUNDS);
    }

    @ParameterizedTest
    @EnumSource(names = {"ROCE_IPV4", "IWARP_IPV4"})
    void pingServesRping(Link link, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(link.guest());
        Command server = lab.guest(verbena(lab, "ping --listen " + text(address)));
        server.awaitOutput("listening on");

        for (int size : new int[] {64, SIZE}) {
            Rping.assertRounds(lab.guest(Rping.clientScript(address, size, ROUNDS)), ROUNDS);
        }

        Lab.await(() -> server.output().lines().count() > 2);
        assertThat(server.output().lines().skip(1))
                .hasSize(2)
                .allMatch(line -> line.endsWith(" " + ROUNDS + " rounds"));
    }

    private static String verbena(Lab lab, String arguments) throws IOException {
        return lab.verbenaScript(arguments + " --provider ibverbs");
    }

    private static String text(InetSocketAddress address) {
        return address.getAddress().getHostAddress() + ":" + address.getPort();
    }
}
