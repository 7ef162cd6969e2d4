package dev.verbena.uverbs.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultPlanTest {
    @Test
    void everyKindOfFaultIsRead() {
        FaultPlan plan = FaultPlan.parse(List.of(
                "loss=2.5%",
                "delay=250us",
                "send=100:RETRY_EXC_ERR",
                "send=7:ibv_wc_rem_access_err",
                "send=8:4",
                "register=3",
                "port-down=1.5s..5s",
                "port-down=6000ms.."));

        assertThat(plan.loss()).isEqualTo(0.025);
        assertThat(plan.delay()).isEqualTo(Duration.ofNanos(250_000));
        assertThat(plan.sends())
                .isEqualTo(Map.of(100, Status.RETRY_EXC_ERR, 7, Status.REM_ACCESS_ERR, 8, Status.LOC_PROT_ERR));
        assertThat(plan.registrations()).containsExactly(3);
        assertThat(plan.outages())
                .containsExactly(
                        new FaultPlan.Outage(Duration.ofMillis(1500), Duration.ofSeconds(5)),
                        new FaultPlan.Outage(Duration.ofSeconds(6), null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            fire=1                          > is not a fault
            loss                            > needs a percentage
            loss=2                          > needs a percentage
            loss=101%                       > of at most 100
            loss=1% loss=2%                 > is the second loss
            delay=5                         > needs a time in us, ms or s
            delay=11s                       > the limit of 10s
            send=100                        > needs a request's number and a status
            send=0:RETRY_EXC_ERR            > needs a number from 1
            send=1:SUCCESS                  > needs an error of enum ibv_wc_status
            send=1:4 send=1:5               > is the second fault for request 1
            register=99999999999            > needs a number from 1
            port-down=2s                    > needs a start and an end
            port-down=5s..2s                > must end after it starts
            port-down=1s.. port-down=2s..3s > overlaps another
            """)
    void aBadSpecIsQuotedWithWhatIsWrong(String specs, String problem) {
        List<String> words = List.of(specs.split(" ", -1));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> FaultPlan.parse(words))
                .withMessageContaining("'" + words.getLast() + "' ")
                .withMessageContaining(problem);
    }

    @Property(seed = "16")
    void anySpecIsTakenOrRefusedInOurOwnWords(@ForAll("specs") String spec) {
        try {
            FaultPlan plan = FaultPlan.parse(List.of(spec));
            assertThat(plan.loss()).isBetween(0.0, 1.0);
            assertThat(plan.delay()).isBetween(Duration.ZERO, Duration.ofSeconds(10));
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageMatching(".*' (is|needs|must) .*").cause().isExactlyInstanceOf(e.getClass());
        }
    }

    @Provide
    Arbitrary<String> specs() {
        return Combinators.combine(
                        Arbitraries.of("loss", "delay", "send", "register", "port-down"),
                        Arbitraries.of("0", "12", "999999999", "-", ".", "..", ":", "%", "s", "ms", "e")
                                .list()
                                .ofMaxSize(5))
                .as((kind, parts) -> kind + "=" + String.join("", parts));
    }
}
