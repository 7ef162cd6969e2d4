package dev.verbena.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;

class StrictTest {
    private interface Use {
        void run(Pair pair) throws Exception;
    }

    /** What a strict fabric says of it, after a lenient one has let it pass. */
    private static Throwable verdictOn(FabricOptions options, Use use) throws Exception {
        try (Fabric lenient = Fabric.open(options.withStrict(false));
                Pair pair = new Pair(lenient)) {
            use.run(pair);
        }
        Fabric strict = Fabric.open(options);
        try (Pair pair = new Pair(strict)) {
            use.run(pair);
        }
        return catchThrowable(strict::close);
    }

    @RdmaTest
    void aBufferThatChangesBeforeItsCompletionIsPolled(FabricOptions options) throws Exception {
        Throwable verdict = verdictOn(options, pair -> {
            pair.write(17, 100);
            pair.client.buffer.memory().set(JAVA_BYTE, 99, (byte) 1);
            pair.client.next();
        });

        assertThat(verdict)
                .hasMessageContainingAll(
                        "The buffer of write 17 on client changed", "It was posted here: ", "Pair.write");
    }

    @RdmaTest
    void aRegionThatIsClosedUnderAReceive(FabricOptions options) throws Exception {
        Throwable verdict = verdictOn(options, pair -> {
            pair.server.queuePair.postReceive(5, pair.server.buffer, 0, 8);
            pair.server.buffer.close();
        });

        assertThat(verdict)
                .hasMessageContainingAll("A region on server was closed while receive 5 was using it", "StrictTest");
    }

    @RdmaTest
    void aRegionThatIsClosedUnderAWrite(FabricOptions options) throws Exception {
        Throwable verdict = verdictOn(options, pair -> {
            pair.write(6, 8);
            pair.client.buffer.close();
            pair.client.queuePair.close();
        });

        assertThat(verdict).hasMessageContaining("closed while write 6 was using it");
    }

    @RdmaTest
    void aSendQueueThatIsFilledWithUnsignalledRequests(FabricOptions options) throws Exception {
        Throwable verdict = verdictOn(options, pair -> {
            SendBatch batch = pair.client.queuePair.sendBatch(1);
            for (int id = 0; id < Pair.DEPTH; id++) {
                batch.write(id, 0, 0).unsignalled().post();
            }
        });

        assertThat(verdict)
                .hasMessageContaining("filled with 8 unsignalled requests")
                .hasMessageContaining("Signal one before it is full");
    }

    @RdmaTest
    void whatIsAllowedPasses(FabricOptions options) throws Exception {
        Throwable verdict = verdictOn(options, pair -> {
            pair.write(1, 100);
            pair.client.buffer.memory().set(JAVA_BYTE, 100, (byte) 1);
            pair.client.next();
            pair.client.buffer.memory().fill((byte) 2);
            for (int id = 0; id < Pair.DEPTH; id++) {
                pair.write(id, 8);
            }
            pair.server.queuePair.postReceive(5, pair.server.buffer, 0, 8);
        });

        assertThat(verdict).isNull();
    }

    @RdmaTest
    void anAnswerMayLandInTheBufferOfItsQuestion(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric)) {
            pair.server.buffer.memory().fill((byte) 7);
            pair.server.queuePair.postReceive(1, pair.server.buffer, 100, 8);
            pair.client.queuePair.postReceive(2, pair.client.buffer, 0, 8);
            pair.client.queuePair.postSend(3, pair.client.buffer, 0, 8);
            pair.server.next();
            pair.server.queuePair.postSend(4, pair.server.buffer, 0, 8);
            fabric.settle();

            pair.client.next();
            pair.client.next();

            assertThat(pair.client.buffer.memory().get(JAVA_BYTE, 0)).isEqualTo((byte) 7);
        }
    }

    @RdmaTest
    void aRegionMayCloseOnceItsReceiveHasCompleted(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric)) {
            pair.server.queuePair.postReceive(1, pair.server.buffer, 0, 8);
            pair.client.queuePair.postSend(2, pair.client.buffer, 0, 8);
            fabric.settle();

            pair.server.buffer.close();

            assertThat(pair.server.next().succeeded()).isTrue();
        }
    }

    @RdmaTest
    void aFencedWriteMayPassOnWhatAReadFetches(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric)) {
            pair.server.buffer.memory().set(JAVA_BYTE, 0, (byte) 7);
            RemoteRegion remote = pair.server.buffer.remote();
            fabric.server().takePortDown();
            pair.read(1);
            pair.client
                    .queuePair
                    .sendBatch(1)
                    .write(2, remote.address() + 1, remote.key())
                    .from(pair.client.buffer, 0, 1)
                    .fenced()
                    .post();
            fabric.server().bringPortUp();

            pair.client.next();
            pair.client.next();

            fabric.settle();
            assertThat(pair.server.buffer.memory().get(JAVA_BYTE, 1)).isEqualTo((byte) 7);
        }
    }

    @RdmaTest
    void aReadElsewhereInTheRegionExcusesNoChange(FabricOptions options) throws Exception {
        Throwable verdict = verdictOn(options, pair -> {
            RemoteRegion remote = pair.server.buffer.remote();
            pair.write(17, 100);
            pair.client.queuePair.postRead(18, pair.client.buffer, 100, 8, remote.address(), remote.key());
            pair.client.buffer.memory().set(JAVA_BYTE, 99, (byte) 1);
            pair.client.next();
        });

        assertThat(verdict).hasMessageContaining("The buffer of write 17 on client changed");
    }
}
