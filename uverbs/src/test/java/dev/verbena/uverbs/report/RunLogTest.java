package dev.verbena.uverbs.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RunLogTest {
    private static final Failure FAILURE = Failure.of(Cause.PEER_UNREACHABLE, "A request failed");

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final MessageWriter writer = new MessageWriter(printed, Duration.ofSeconds(60));
    private final RunLog log = new RunLog(writer);

    @Test
    void onlyTheFirstOfEachKindArePrintedAndKeptButAllAreCounted() {
        for (int count = 0; count < 1500; count++) {
            log.addFault(0, 17, FAILURE, false);
            log.addFinding(0, "A mistake.");
            log.addNote(0, "Note " + count / 2 + ".");
        }
        log.printOmissions();

        List<String> lines = lines();
        assertThat(lines).filteredOn(line -> line.contains("A request failed")).hasSize(RunLog.MAX_PRINTED);
        assertThat(lines).filteredOn(line -> line.contains("A mistake")).hasSize(RunLog.MAX_PRINTED);
        assertThat(lines)
                .filteredOn(line -> line.contains("Note"))
                .hasSize(RunLog.MAX_PRINTED)
                .doesNotHaveDuplicates();
        assertThat(lines.getLast()).contains("the first 20 of 1500 findings");
        assertThat(log.faults()).hasSize(RunLog.MAX_KEPT);
        assertThat(log.findings()).hasSize(RunLog.MAX_KEPT);
    }

    @Test
    void anInjectedFaultOrANoteIsNoProblemOfTheProgram() {
        log.addFault(0, 17, FAILURE, true);
        log.addNote(0, "A note.");
        assertThat(log.hasFoundProblem()).isFalse();

        log.addFault(0, 17, FAILURE, false);
        assertThat(log.hasFoundProblem()).isTrue();
        assertThat(lines()).filteredOn(line -> line.startsWith("verbena: ")).hasSize(3);
    }

    @Test
    void aRunNeverPrintsMoreThanItsLimit() {
        for (int count = 0; count < 3000; count++) {
            writer.write(new byte[1024], 0, 1024);
        }
        writer.close();

        assertThat(printed.size()).isEqualTo(MessageWriter.MAX_BYTES);
    }

    private List<String> lines() {
        writer.close();
        return printed.toString(UTF_8).lines().toList();
    }
}
