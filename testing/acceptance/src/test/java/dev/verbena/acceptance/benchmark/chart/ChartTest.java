package dev.verbena.acceptance.benchmark.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.acceptance.benchmark.measure.Figures;
import dev.verbena.acceptance.benchmark.measure.Quantity;
import dev.verbena.acceptance.benchmark.measure.Row;
import dev.verbena.acceptance.benchmark.measure.Trial;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.NodeList;

class ChartTest {
    private final Chart chart = new Chart(List.of(
            new Comparison("Group", "A time", "time", "us", "them"),
            new Comparison("Group", "A rate", "rate", "us", "them")));

    @TempDir
    Path folder;

    @Test
    void aShorterTimeIsAWinAndALowerRateIsALoss() throws Exception {
        measure("rate", Quantity.BANDWIDTH, List.of(new Fixed("theirs", 8)));
        measure("time", Quantity.LATENCY, List.of(new Fixed("theirs", 8)));

        assertThat(texts("A <machine> & more"))
                .endsWith("Group", "A time", "4.0", "A rate", "0.25", "A <machine> & more");
    }

    @Test
    void aComparisonWhosePeerIsMissingHasNoBar() throws Exception {
        measure("time", Quantity.LATENCY, List.of());
        assertThatThrownBy(() -> texts("")).hasMessageContaining("None of the chart's comparisons was measured");

        measure("rate", Quantity.BANDWIDTH, List.of(new Fixed("theirs", 1)));
        assertThat(texts("")).contains("A rate").doesNotContain("A time");
    }

    private void measure(String id, Quantity quantity, List<Trial> theirs) throws Exception {
        Row row = new Row(id, id, quantity).with("us", new Fixed("ours", 2)).with("them", theirs);
        chart.add(id, Figures.measure(row, 1, new Trial.Times(0, 1), new PrintWriter(Writer.nullWriter())));
    }

    private List<String> texts(String condition) throws Exception {
        Path file = folder.resolve("chart.svg");
        chart.write(file, List.of(condition));
        NodeList texts = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(file.toFile())
                .getElementsByTagName("text");
        return IntStream.range(0, texts.getLength())
                .mapToObj(i -> texts.item(i).getTextContent())
                .toList();
    }

    private record Fixed(String name, double value) implements Trial {
        @Override
        public Sample run(Times times) {
            return new Sample(value, value, value);
        }
    }
}
