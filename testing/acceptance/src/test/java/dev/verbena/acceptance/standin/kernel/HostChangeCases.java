package dev.verbena.acceptance.standin.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No script takes part in these: Linux itself fails over the bond that rxe9 is on, and refills its GID table. */
class HostChangeCases extends StandInCases {
    private static final InetAddress ADDRESS = InetAddress.ofLiteral("198.18.9.2");

    private Device device;

    @BeforeEach
    void open() throws Exception {
        device = fabric.own(Device.at(ADDRESS, DeviceOptions.defaults().withProvider("ibverbs")));
    }

    private static void run(String script) throws Exception {
        Process shell = new ProcessBuilder("bash", "-ec", script)
                .redirectErrorStream(true)
                .start();
        String output = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(shell.waitFor())
                .as("the status of %s, which printed %s", script, output)
                .isZero();
    }

    private Pair connect(Listener listener) throws Exception {
        Pair pair = new Pair(End.on(device), End.on(device));
        pair.client().queuePair().beginConnect(listener.address(), new byte[0], Fabric.PATIENCE);
        listener.take(Fabric.PATIENCE).accept(pair.server().queuePair(), new byte[0]);
        pair.client().queuePair().finishConnect();
        return pair;
    }

    @Test
    void whenABondFailsOverItsConnectionsEndAndItsListenerBindsAgain() throws Exception {
        Listener listener = device.listen(0);
        Pair before = connect(listener);
        CountDownLatch listensAgain = new CountDownLatch(1);
        library.after("rdma_listen", 0, _ -> listensAgain.countDown());

        run("ip link set bond9 type bond active_slave slave9");

        // The end that hears of it first disconnects the other.
        assertThat(List.of(
                        before.client().awaitEnd().cause(),
                        before.server().awaitEnd().cause()))
                .contains(Cause.LINK_DOWN);
        assertThat(listensAgain.await(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        // The kernel changes GIDs in order, so once this one is there, it has refilled the table.
        add("198.18.7.2");
        connect(listener).assertWorks();
    }

    @Test
    void manualConnectionsWorkAfterTheAddressHasComeBackInAnotherSlot() throws Exception {
        int before = indexOf(ADDRESS);
        run("ip address delete 198.18.9.2/24 dev bond9");
        Task.until("the GID is gone", () -> indexOf(ADDRESS) < 0);
        int host = 1;
        while (add("198.18.8." + host) < before) {
            host++;
        }
        assertThat(add("198.18.9.2")).isNotEqualTo(before);

        connectManually(End.on(device), End.on(device)).assertWorks();
    }

    /** Gives the bond an address, and returns the index of its GID. */
    private static int add(String address) throws Exception {
        run("ip address add " + address + "/24 dev bond9");
        Task.until("the GID is there", () -> indexOf(InetAddress.ofLiteral(address)) >= 0);
        return indexOf(InetAddress.ofLiteral(address));
    }

    private static int indexOf(InetAddress address) throws IOException {
        for (int index = 0; index < 12; index++) {
            String gid = Files.readString(Path.of("/sys/class/infiniband/rxe9/ports/1/gids/" + index));
            if (InetAddress.ofLiteral(gid.strip()).equals(address)) {
                return index;
            }
        }
        return -1;
    }
}
