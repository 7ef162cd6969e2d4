package dev.verbena.acceptance.disasters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.testkit.Fabric;
import dev.verbena.testkit.FabricOptions;
import dev.verbena.testkit.Host;
import dev.verbena.testkit.RdmaTest;
import dev.verbena.testkit.Step;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;

/** Failures of SRP that have taken real machines down. The fabric fails each test that leaks, or meets another fault. */
class DiskDisasterTest {
    private static final int BLOCKS = 256;
    private static final int DEPTH = 16;

    private final BlockingQueue<Failure> targetFaults = new LinkedBlockingQueue<>();

    @AutoClose
    private final BlockDevice memory = BlockDevice.memory(BLOCKS * 512);

    private SrpTarget target() {
        return new SrpTarget(
                List.of(memory),
                TargetOptions.defaults().withObserver(event -> event.failure().ifPresent(targetFaults::add)));
    }

    @RdmaTest
    void aLocalQpOperationErrorStrikesATargetTwiceWithAPortBounceBetween(Fabric fabric) throws Exception {
        Host server = fabric.server();
        SplittableRandom random = new SplittableRandom(1);
        MemorySegment expected = MemorySegment.ofArray(new byte[BLOCKS * 512]);
        try (SrpTarget target = target();
                SrpInitiator initiator = SrpInitiator.connect(target.listen(server.device(), 5555));
                DiskQueue queue = initiator.disk(0).openQueue(DEPTH, BLOCKS * 512)) {
            server.failRequest(100, Status.LOC_QP_OP_ERR, 0x6f);
            writeEveryBlockAtRandom(queue, random, expected, () -> {});

            server.takePortDown();
            writeEveryBlockAtRandom(queue, random, expected, server::bringPortUp);

            server.failRequest(100, Status.LOC_QP_OP_ERR, 0x6f);
            writeEveryBlockAtRandom(queue, random, expected, () -> {});

            MemorySegment back = MemorySegment.ofArray(new byte[BLOCKS * 512]);
            initiator.disk(0).read(0, back);
            assertThat(back.mismatch(expected)).isEqualTo(-1);
            assertThat(initiator.counters()).containsEntry("reconnects", 2L);
        }
        assertThat(targetFaults)
                .hasSize(2)
                .allSatisfy(fault -> assertThat(fault.toString())
                        .contains("LOC_QP_OP_ERR, vendor_err 0x6f [malformed-work-request]"));
    }

    private static void writeEveryBlockAtRandom(
            DiskQueue queue, SplittableRandom random, MemorySegment expected, Runnable onceInFlight) throws Exception {
        byte[] data = new byte[BLOCKS * 512];
        random.nextBytes(data);
        queue.memory().copyFrom(expected.copyFrom(MemorySegment.ofArray(data)));
        List<Long> offsets = LongStream.range(0, BLOCKS)
                .map(block -> block * 512)
                .boxed()
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(offsets, random);
        for (boolean first = true; !offsets.isEmpty() || queue.outstanding() > 0; first = false) {
            while (!offsets.isEmpty() && queue.write(0, offsets.getLast(), offsets.getLast(), 512)) {
                offsets.removeLast();
            }
            queue.submit();
            if (first) {
                onceInFlight.run();
            }
            assertThat(queue.await(Duration.ofSeconds(60))).isPositive();
            while (queue.next()) {
                queue.throwIfFailed();
            }
        }
    }

    @RdmaTest
    void aLoginFailsAfterItsReceivesArePostedAndBeforeItIsReadyAndIsRetried(Fabric fabric) throws Exception {
        try (SrpTarget target = target()) {
            TargetAddress address = target.listen(fabric.server().device(), 5555);
            fabric.client().failAt(Step.READY_TO_USE);

            Failure failure = catchThrowableOfType(RdmaException.class, () -> SrpInitiator.connect(address))
                    .failure();

            assertThat(failure.toString()).contains("Making the queue pair ready", "[device-fault]");
            assertThat(fabric.failures().getFirst().flushed())
                    .as("the receives that were posted")
                    .isPositive();
            try (SrpInitiator initiator = SrpInitiator.connect(address)) {
                assertThat(initiator.disk(0).blockCount()).isEqualTo(BLOCKS);
            }
        }
    }

    @RdmaTest
    void nothingLeaksAtWhicheverStepALoginFails(FabricOptions options) throws Exception {
        List<String> steps = Fabric.failAtEachStep(options, fabric -> {
            try (SrpTarget target = target();
                    SrpInitiator initiator =
                            SrpInitiator.connect(target.listen(fabric.server().device(), 5555))) {
                initiator.disk(0).write(0, MemorySegment.ofArray(new byte[64 << 10]));
            }
        });

        assertThat(steps).contains("READY_TO_USE 1 on client", "ACCEPT 1 on server", "REGISTER_MEMORY 2 on server");
    }
}
