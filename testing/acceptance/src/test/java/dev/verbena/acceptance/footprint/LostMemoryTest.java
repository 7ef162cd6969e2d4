package dev.verbena.acceptance.footprint;

import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Status;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Memory that vanishes under an open region fails the connection that touches it, and nothing else. */
@ParameterizedClass(name = "crc {0}, {1} bytes, {2}")
@MethodSource("cases")
class LostMemoryTest {
    enum Loss {
        FILE_TRUNCATED,
        ARENA_CLOSED
    }

    @RegisterExtension
    final Fabric fabric = new Fabric(Loopback.IWARP);

    @Parameter(0)
    boolean crc;

    @Parameter(1)
    int length;

    @Parameter(2)
    Loss loss;

    @TempDir
    Path folder;

    private Pair bystander;
    private End loser;
    private End peer;
    private MemoryRegion lost;
    private MemoryRegion sound;

    static Stream<Arguments> cases() {
        return Stream.of(true, false)
                .flatMap(crc -> Stream.of(8, 64, 1 << 20)
                        .flatMap(length -> Stream.of(Loss.values()).map(loss -> Arguments.of(crc, length, loss))));
    }

    @BeforeEach
    void loseTheMemory() throws Exception {
        fabric.configure(options -> options.withCrc(crc));
        Arena arena = loss == Loss.ARENA_CLOSED ? Arena.ofShared() : fabric.own(Arena.ofShared());
        bystander = fabric.pair();
        Pair pair = fabric.pair();
        loser = pair.server();
        peer = pair.client();
        sound = peer.random(length, REMOTE_READ, REMOTE_WRITE);
        try (FileChannel file = FileChannel.open(
                folder.resolve("mapped"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
            lost = fabric.server()
                    .register(file.map(FileChannel.MapMode.READ_WRITE, 0, length, arena), REMOTE_READ, REMOTE_WRITE);
            if (loss == Loss.ARENA_CLOSED) {
                arena.close();
            } else {
                // Of a large file some pages stay, so that the fault comes in the middle of a message.
                file.truncate(length / 2 / 65_536 * 65_536L);
            }
        }
    }

    @Test
    void underAPeersRead() throws Exception {
        peer.read(1, lost.remote(), sound);

        assertThat(Done.next(peer.sends()).status()).isNotEqualTo(Status.SUCCESS);
        assertOnlyThatConnectionFails();
    }

    @Test
    void underAPeersWrite() throws Exception {
        peer.write(1, sound, lost.remote());

        assertOnlyThatConnectionFails();
    }

    @Test
    void underOurOwnRead() throws Exception {
        loser.read(1, sound.remote(), lost);

        Done.next(loser.sends()).assertIs(1, Status.LOC_PROT_ERR);
        assertOnlyThatConnectionFails();
    }

    @Test
    void underOurOwnWrite() throws Exception {
        loser.write(1, lost, sound.remote());

        Done.next(loser.sends()).assertIs(1, Status.LOC_PROT_ERR);
        assertOnlyThatConnectionFails();
    }

    @Test
    void underAReceive() throws Exception {
        loser.receive(1, lost);
        peer.send(2, sound);

        Done.next(loser.receives()).assertIs(1, Status.LOC_PROT_ERR);
        assertOnlyThatConnectionFails();
    }

    private void assertOnlyThatConnectionFails() throws Exception {
        loser.assertEnds(Cause.BAD_LOCAL_BUFFER);
        // A frame that had begun to leave cannot be followed by a Terminate.
        assertThat(peer.awaitEnd().cause()).isIn(Cause.PEER_FAILED, Cause.TRUNCATED_FRAME);
        bystander.assertWorks();
    }
}
