package dev.verbena.acceptance.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.verbena.acceptance.benchmark.chart.Comparison;
import dev.verbena.acceptance.benchmark.measure.Checkout;
import dev.verbena.acceptance.benchmark.measure.Row;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowsTest {
    @Test
    void rowsAreChosenByIdAndAnUnknownOneIsRefused() {
        Rows rows = new Rows(Path.of("verbena"), List.of());

        assertThat(rows.select(List.of()))
                .extracting(Row::id)
                .doesNotHaveDuplicates()
                .hasSameSizeAs(rows.all());
        assertThat(rows.select(List.of("idle"))).extracting(Row::id).containsExactly("idle");
        assertThatThrownBy(() -> rows.select(List.of("idel"))).hasMessageContainingAll("'idel'", "send-latency");
    }

    @Test
    void everyComparisonOfTheChartIsARatioOfItsRow() {
        Rows rows = new Rows(Path.of("verbena"), List.of());

        assertThat(Comparison.ALL)
                .allSatisfy(comparison -> assertThat(rows.select(List.of(comparison.rowId()))
                                .getFirst()
                                .ratios())
                        .extracting(Row.Ratio::subject, Row.Ratio::baseline)
                        .contains(tuple(comparison.subject(), comparison.peer())));
    }

    @Test
    void againstABaselineEveryRowHasOurOwnContendersTwiceAndNoPeer() {
        Checkout baseline = new Checkout(Path.of("old"));

        List<Row> rows = new Rows(Path.of("verbena"), List.of())
                .all().stream().map(row -> row.against(baseline)).toList();

        assertThat(rows)
                .allSatisfy(row -> assertThat(row.contenders())
                        .isNotEmpty()
                        .hasSize(2 * row.ratios().size()));
        assertThat(rows.getFirst().contenders())
                .extracting(Row.Contender::name)
                .containsExactly("Verbena", "Verbena (baseline)", "Verbena with CRC", "Verbena with CRC (baseline)");
        assertThat(rows.getFirst().contenders().get(1).trials().getFirst())
                .hasFieldOrPropertyWithValue("launcher", Path.of("old", "verbena"));
    }
}
