package dev.verbena.systems.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.systems.harness.RunningProcess;
import dev.verbena.systems.harness.SystemRun;
import dev.verbena.systems.harness.SystemTest;
import dev.verbena.systems.harness.Transport;
import org.junit.jupiter.api.Test;

@SystemTest
class KafkaTest {
    private static final int RECORDS = 50_000;
    private static final long BYTES = (long) RECORDS * Topic.RECORD_BYTES;

    @Test
    void aBrokerTakesAndReturns50000RecordsOverShm(SystemRun run) throws Exception {
        RunningProcess broker = run.start("broker", Transport.SHM, Broker.class, "broker");
        String address = broker.awaitOutput("^127\\.0\\.0\\.1:\\d+$").group();

        RunningProcess clients = run.start("clients", Transport.SHM, ProduceAndConsume.class, address, "" + RECORDS);

        assertThat(clients.awaitSuccess()).contains("Checked 50000 records");
        broker.endInput();
        broker.awaitSuccess();
        run.report().of(clients).assertAllOver(Transport.SHM, BYTES, BYTES);
        run.report().of(broker).assertAllOver(Transport.SHM, BYTES, BYTES);
    }
}
