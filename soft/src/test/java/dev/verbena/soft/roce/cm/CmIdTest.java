package dev.verbena.soft.roce.cm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.port.RocePort;
import dev.verbena.soft.roce.port.RocePorts;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmOptions;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.soft.roce.wire.Sidr;
import dev.verbena.soft.sim.Impairments;
import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** The connection manager that owns no queue pair, between two simulated hosts. */
class CmIdTest {
    private static final long SERVICE = CmaHeader.idOf(7471);
    private static final Duration MOMENT = Duration.ofMillis(10);
    private static final Duration LONG = Duration.ofSeconds(100);
    private static final Impairments BAD = new Impairments(0.3, 0.3, 0.3, 0, Duration.ofMillis(1));

    private static final CmParameters CLIENT =
            new CmParameters(0x11, 3, 5, new CmOptions(14, 32, 6, 2, true, true), new byte[] {1, 2});
    private static final CmParameters SERVER =
            new CmParameters(0x22, 4, 2, new CmOptions(0, 0, 0, 7, true, false), new byte[] {3});

    private static final class End implements CmId.Events, OutgoingSidrReq.Events {
        final PortWorker worker;
        final ConnectionManager manager;
        final List<CmRequest> requests = new ArrayList<>();
        final List<String> events = new ArrayList<>();
        CmParameters reply;

        End(Simulation simulation, int host, DeviceOptions options) throws IOException {
            Network network = simulation.newNetwork(1);
            RandomKeys keys = new RandomKeys(new byte[] {(byte) host});
            RocePorts ports = new RocePorts();
            RocePort port = ports.acquire(network, Simulation.host(host), keys);
            ports.claimTrafficClass(port, options.trafficClass().orElse(0));
            worker = new PortWorker(network, network.groups().getFirst(), port, keys, options);
            manager = new ConnectionManager(worker, requests::add);
        }

        CmId onlyRequest() {
            assertThat(requests).hasSize(1);
            return (CmId) requests.getFirst();
        }

        @Override
        public void onReply(CmParameters parameters) {
            reply = parameters;
            events.add("reply");
        }

        @Override
        public void onEstablished() {
            events.add("established");
        }

        @Override
        public void onRejected(int reason, byte[] privateData) {
            events.add("rejected " + reason + " " + privateData[0]);
        }

        @Override
        public void onUnreachable() {
            events.add("unreachable");
        }

        @Override
        public void onDisconnected(boolean timedOut) {
            events.add(timedOut ? "disconnect timed out" : "disconnected");
        }

        @Override
        public void onTimeWaitExit() {
            events.add("time-wait exit");
        }

        @Override
        public void onSidrReply(Sidr.Reply answer) {
            events.add("SIDR %d %d %d %d"
                    .formatted(answer.status(), answer.queuePair(), answer.queueKey(), answer.privateData()[0]));
        }
    }

    private static final class Hosts {
        final Simulation simulation;
        final End client;
        final End server;

        Hosts(long seed, DeviceOptions serverOptions) throws IOException {
            simulation = new Simulation(seed);
            client = new End(simulation, 1, DeviceOptions.defaults());
            server = new End(simulation, 2, serverOptions);
        }

        Hosts(long seed) throws IOException {
            this(seed, DeviceOptions.defaults());
        }

        CmId connect(Duration wait) {
            CmId id = client.manager.connect(server.worker.local(), SERVICE, CLIENT, client);
            simulation.runFor(wait);
            return id;
        }

        CmId establish(Duration wait) {
            CmId id = connect(wait);
            assertThat(server.onlyRequest().accept(SERVER, server)).isTrue();
            simulation.runFor(wait);
            assertThat(id.confirm()).isTrue();
            simulation.runFor(wait);
            return id;
        }
    }

    @Test
    void eachEndLearnsWhatItsQueuePairNeeds() throws Exception {
        Hosts hosts = new Hosts(0);
        CmId.Attributes active = hosts.establish(MOMENT).attributes();
        CmId request = hosts.server.onlyRequest();

        assertThat(request.serviceId()).isEqualTo(SERVICE);
        assertThat(request.request().options()).isEqualTo(CLIENT.options());
        assertThat(request.privateData()).hasSize(92).startsWith(1, 2, 0);
        assertThat(hosts.client.reply.options()).isEqualTo(SERVER.options());
        assertThat(hosts.client.reply.privateData()).hasSize(196).startsWith(3, 0);
        assertThat(active)
                .isEqualTo(new CmId.Attributes(4096, 0x22, active.receivePsn(), active.sendPsn(), 2, 4, 6, 7, 14, 32));
        assertThat(request.attributes())
                .isEqualTo(new CmId.Attributes(4096, 0x11, active.sendPsn(), active.receivePsn(), 4, 2, 6, 2, 14, 32));
    }

    @Test
    void everyEventComesOnceAndInOrderThoughMessagesAreLostRepeatedAndReordered() {
        Seeds.forEach(30, seed -> {
            Hosts hosts = new Hosts(seed);
            hosts.simulation.datagrams().setImpairments(BAD);
            hosts.establish(Duration.ofSeconds(20)).disconnect();
            hosts.simulation.runFor(LONG);

            assertThat(hosts.client.events).containsExactly("reply", "disconnected", "time-wait exit");
            assertThat(hosts.server.events).containsExactly("established", "disconnected", "time-wait exit");
            assertThat(hosts.server.requests).hasSize(1);
        });
    }

    @Test
    void aProgramMayTakeLongerThanTheTimeoutToAcceptAndToConfirm() throws Exception {
        Hosts hosts = new Hosts(0);
        hosts.establish(LONG);

        assertThat(hosts.client.events).containsExactly("reply");
        assertThat(hosts.server.events).containsExactly("established");
    }

    @Test
    void aSilentPeerIsUnreachable() throws Exception {
        Hosts hosts = new Hosts(0);
        hosts.simulation.datagrams().setFilter(_ -> false);
        hosts.client.manager.resolve(hosts.server.worker.local(), SERVICE, new byte[0], hosts.client);
        hosts.connect(LONG);

        assertThat(hosts.client.events).containsExactly("unreachable", "unreachable");
    }

    @Test
    void aDisconnectThatIsNotAnsweredStillEnds() throws Exception {
        Hosts hosts = new Hosts(0);
        CmId id = hosts.establish(MOMENT);
        hosts.simulation.datagrams().setFilter(_ -> false);
        id.disconnect();
        hosts.simulation.runFor(LONG);

        assertThat(hosts.client.events).containsExactly("reply", "disconnect timed out", "time-wait exit");
    }

    @Test
    void aDisconnectThatOvertakesTheRtuComesAfterTheEstablishedEvent() throws Exception {
        Hosts hosts = new Hosts(0);
        CmId id = hosts.connect(MOMENT);
        hosts.server.onlyRequest().accept(SERVER, hosts.server);
        hosts.simulation.runFor(MOMENT);
        hosts.simulation.datagrams().setFilter(_ -> false);
        id.confirm();
        hosts.simulation.datagrams().setFilter(_ -> true);
        id.close();
        hosts.simulation.runFor(LONG);

        assertThat(hosts.server.events).containsExactly("established", "disconnected", "time-wait exit");
        assertThat(hosts.client.events).containsExactly("reply");
    }

    @Test
    void aRequestThatWasWithdrawnCannotBeAccepted() throws Exception {
        Hosts hosts = new Hosts(0);
        hosts.connect(MOMENT).close();
        hosts.simulation.runFor(MOMENT);

        assertThat(hosts.server.onlyRequest().accept(SERVER, hosts.server)).isFalse();
    }

    @Test
    void aRequestThatIsIgnoredComesAgainAndCanBeRejected() throws Exception {
        Hosts hosts = new Hosts(0);
        hosts.connect(MOMENT);
        hosts.server.requests.removeFirst().ignore();
        hosts.simulation.runFor(Duration.ofSeconds(1));
        hosts.server.onlyRequest().reject(35, new byte[] {9});
        hosts.simulation.runFor(LONG);

        assertThat(hosts.client.events).containsExactly("rejected 35 9");
    }

    @Test
    void theEndsAgreeOnTheSmallerPathMtu() throws Exception {
        Hosts hosts = new Hosts(0, DeviceOptions.defaults().withMtu(512));

        assertThat(hosts.establish(MOMENT).attributes().mtu()).isEqualTo(512);
        assertThat(hosts.server.onlyRequest().attributes().mtu()).isEqualTo(512);
    }

    @Test
    void aListenerOfTheJavaApiTakesTheCall() throws Exception {
        Hosts hosts = new Hosts(0);
        try (Simulation simulation = hosts.simulation) {
            Listener listener = simulation
                    .device(3, DeviceOptions.defaults().withProvider("roce"))
                    .listen(7471);
            AddressVector peer = new AddressVector(Simulation.host(3));
            byte[] data = CmaHeader.withHeader(hosts.client.worker.local(), 5555, peer, new byte[0]);
            hosts.client.manager.connect(peer, SERVICE, CLIENT.withPrivateData(data), hosts.client);
            listener.take(LONG).reject(new byte[] {8});
            simulation.runFor(MOMENT);

            assertThat(hosts.client.events).containsExactly("rejected 28 8");
        }
    }

    @Test
    void aSidrRequestIsOfferedOnceAndAnsweredOnceThoughMessagesAreLostAndRepeated() {
        Seeds.forEach(30, seed -> {
            Hosts hosts = new Hosts(seed);
            hosts.simulation.datagrams().setImpairments(BAD);
            hosts.client.manager.resolve(hosts.server.worker.local(), SERVICE, new byte[] {4}, hosts.client);
            hosts.simulation.runFor(Duration.ofSeconds(20));
            IncomingSidrReq request = (IncomingSidrReq) hosts.server.requests.getFirst();
            request.reply(new Sidr.Reply(Sidr.SUCCESS, 17, 99, new byte[] {5}));
            hosts.simulation.runFor(LONG);

            assertThat(request.serviceId()).isEqualTo(SERVICE);
            assertThat(request.privateData()).hasSize(216).startsWith(4, 0);
            assertThat(hosts.server.requests).hasSize(1);
            assertThat(hosts.client.events).containsExactly("SIDR 0 17 99 5");
        });
    }

    @Property(tries = 200)
    void whateverTheEndsDoNothingIsLeftOnceBothHaveClosed(
            @ForAll long seed, @ForAll @Size(max = 20) List<@IntRange(max = 15) Integer> steps) throws Exception {
        Hosts hosts = new Hosts(seed);
        CmId active = hosts.connect(MOMENT);
        CmId passive = hosts.server.onlyRequest();
        hosts.simulation.datagrams().setImpairments(BAD);
        for (int step : steps) {
            CmId id = step % 2 == 0 ? active : passive;
            switch (step / 2) {
                case 0 -> passive.accept(SERVER, hosts.server);
                case 1 -> active.confirm();
                case 2 -> id.establish();
                case 3 -> id.disconnect();
                case 4 -> id.reject(28, new byte[0]);
                default -> hosts.simulation.runFor(Duration.ofMillis(100L * step));
            }
        }
        active.close();
        passive.close();
        List<Integer> counts = List.of(hosts.client.events.size(), hosts.server.events.size());
        hosts.simulation.runFor(LONG);

        assertThat(List.of(hosts.client.events.size(), hosts.server.events.size()))
                .isEqualTo(counts);
        for (End end : List.of(hosts.client, hosts.server)) {
            assertThat(end.events).doesNotHaveDuplicates();
            assertThat(end.worker.madDemux().allOf(end.worker)).containsExactly(end.manager);
        }
    }

    @Test
    void aRequestProposesTheDevicesTrafficClassUnlessItsProgramHasSetOne() throws Exception {
        Hosts hosts = new Hosts(0, DeviceOptions.defaults().withTrafficClass(104));
        for (CmParameters parameters : List.of(SERVER, CLIENT)) {
            hosts.server.manager.connect(hosts.client.worker.local(), SERVICE, parameters, hosts.server);
            hosts.simulation.runFor(MOMENT);
        }

        assertThat(hosts.client.requests)
                .extracting(request -> ((CmId) request).request().options().trafficClass())
                .containsExactly(104, 32);
    }
}
