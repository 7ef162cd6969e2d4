package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class TrainingTest {
    @Test
    void everyCommandOfTheTrainingRunSucceeds() {
        StringWriter log = new StringWriter();

        assertThat(Training.run(new PrintWriter(log, true))).as(log::toString).isZero();
    }
}
