package dev.verbena.acceptance.benchmark.chart;

import dev.verbena.acceptance.benchmark.measure.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jsoup.nodes.Entities;

/** Draws each speed as a multiple of its peer's, in SVG. The scale is logarithmic, so a loss is as long as an equal win. */
public final class Chart {
    private static final int WIDTH = 760;
    private static final int MARGIN = 16;
    private static final int LINE = 20;
    private static final int PLOT_LEFT = 290;
    private static final int PLOT_WIDTH = 410;
    private static final int TEXT = 13;
    private static final String FASTER = "#2a78b5";
    private static final String SLOWER = "#d9730d";

    private record Bar(Comparison comparison, double speedUp) {}

    private final List<Comparison> comparisons;
    private final Map<Comparison, Double> speedUps = new HashMap<>();

    public Chart(List<Comparison> comparisons) {
        this.comparisons = comparisons;
    }

    /** Takes the comparisons of this row in which both contenders were measured. */
    public void add(String rowId, Figures figures) {
        for (Comparison comparison : comparisons) {
            if (comparison.rowId().equals(rowId)) {
                figures.speedUp(comparison.subject(), comparison.peer())
                        .ifPresent(speedUp -> speedUps.put(comparison, speedUp));
            }
        }
    }

    /** The conditions are lines of text that go under the bars. */
    public void write(Path file, List<String> conditions) throws IOException {
        List<Bar> bars = comparisons.stream()
                .filter(speedUps::containsKey)
                .map(comparison -> new Bar(comparison, speedUps.getOrDefault(comparison, 1.0)))
                .toList();
        if (bars.isEmpty()) {
            throw new IOException("None of the chart's comparisons was measured, so " + file + " was not written.");
        }
        Files.writeString(file, draw(bars, conditions));
    }

    private static String draw(List<Bar> bars, List<String> conditions) {
        Scale scale = Scale.covering(bars);
        List<String> parts = new ArrayList<>();
        int y = MARGIN + LINE;
        parts.add(text(MARGIN, y, "font-size='16' font-weight='bold'", "Verbena's speed, as a multiple of the peer's"));
        y += LINE + LINE / 2;
        for (int power = scale.least(); power <= scale.most(); power++) {
            String tick = power < 0 ? "1/" + (1 << -power) : Integer.toString(1 << power);
            parts.add(text(scale.x(Math.pow(2, power)), y, "text-anchor='middle' fill='#666'", tick));
        }
        String group = "";
        for (Bar bar : bars) {
            if (!bar.comparison().group().equals(group)) {
                group = bar.comparison().group();
                y += LINE + LINE / 3;
                parts.add(text(MARGIN, y, "font-weight='bold'", group));
            }
            y += LINE;
            parts.addAll(draw(bar, scale, y));
        }
        y += LINE / 2;
        for (String line : conditions) {
            y += LINE;
            parts.add(text(MARGIN, y, "font-size='11' fill='#666'", line));
        }
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%1$s' height='%2$s' viewBox='0 0 %1$s %2$s' \
                font-family='sans-serif' font-size='%3$s' fill='#222'>
                <rect width='100%%' height='100%%' fill='#fff'/>
                %4$s
                </svg>
                """.formatted(WIDTH, y + MARGIN, TEXT, String.join("\n", parts));
    }

    private static List<String> draw(Bar bar, Scale scale, int baseline) {
        List<String> parts = new ArrayList<>();
        int top = baseline - LINE + 5;
        parts.add(text(2 * MARGIN, baseline, "", bar.comparison().label()));
        for (int power = scale.least(); power <= scale.most(); power++) {
            parts.add(rectangle(scale.x(Math.pow(2, power)), top, 1, LINE, power == 0 ? "#222" : "#e6e6e6"));
        }
        boolean faster = bar.speedUp() >= 1;
        int level = scale.x(1);
        int end = scale.x(bar.speedUp());
        parts.add(rectangle(Math.min(level, end), top + 3, Math.abs(end - level), LINE - 6, faster ? FASTER : SLOWER));
        String figure = String.format(Locale.ROOT, bar.speedUp() < 2 ? "%.2f" : "%.1f", bar.speedUp());
        parts.add(faster ? text(end + 5, baseline, "", figure) : text(end - 5, baseline, "text-anchor='end'", figure));
        return parts;
    }

    private static String rectangle(int x, int y, int width, int height, String colour) {
        return "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>".formatted(x, y, width, height, colour);
    }

    private static String text(int x, int y, String attributes, String text) {
        return "<text x='%s' y='%s' %s>%s</text>".formatted(x, y, attributes, Entities.escape(text));
    }

    /** The axis runs between these powers of two. */
    private record Scale(int least, int most) {
        static Scale covering(List<Bar> bars) {
            var powers = bars.stream().mapToDouble(bar -> log2(bar.speedUp())).summaryStatistics();
            return new Scale(
                    Math.min(-1, (int) Math.floor(powers.getMin())), Math.max(1, (int) Math.ceil(powers.getMax())));
        }

        int x(double speedUp) {
            return PLOT_LEFT + (int) Math.round(PLOT_WIDTH * (log2(speedUp) - least) / (most - least));
        }

        private static double log2(double value) {
            return Math.log(value) / Math.log(2);
        }
    }
}
