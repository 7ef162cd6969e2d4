package dev.verbena.cli.bench;

import dev.verbena.cli.args.Sizes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/** A line chart, as inline SVG, whose x axis has message sizes in powers of two. */
final class Plot {
    enum Scale {
        LINEAR,
        LOGARITHMIC;

        /** Returns round values for an axis that covers the range from least to most. Both must be positive. */
        double[] ticks(double least, double most) {
            if (this == LOGARITHMIC) {
                int first = (int) Math.floor(Math.log10(least));
                int last = Math.max(first + 1, (int) Math.ceil(Math.log10(most)));
                return IntStream.rangeClosed(first, last)
                        .mapToDouble(power -> Math.pow(10, power))
                        .toArray();
            }
            double decade = Math.pow(10, Math.floor(Math.log10(most / MOST_STEPS)));
            double step = DoubleStream.of(decade, 2 * decade, 5 * decade)
                    .filter(candidate -> candidate * MOST_STEPS >= most)
                    .findFirst()
                    .orElse(10 * decade);
            return IntStream.rangeClosed(0, (int) Math.ceil(most / step))
                    .mapToDouble(index -> index * step)
                    .toArray();
        }

        double apply(double value) {
            return this == LOGARITHMIC ? Math.log10(value) : value;
        }
    }

    private static final int MOST_STEPS = 6;
    private static final int WIDTH = 900;
    private static final int HEIGHT = 330;
    private static final int LEFT = 60;
    private static final int RIGHT = 880;
    private static final int TOP = 15;
    private static final int BOTTOM = 300;

    private final String title;
    private final String unit;
    private final List<Long> sizes;
    private final Scale scale;
    private final Map<String, double[]> lines = new LinkedHashMap<>();

    Plot(String title, String unit, List<Long> sizes, Scale scale) {
        this.title = title;
        this.unit = unit;
        this.sizes = sizes;
        this.scale = scale;
    }

    /** The name is also the line's class in the style sheet. */
    void add(String name, double[] values) {
        lines.put(name, values);
    }

    void draw(Element parent, String caption) {
        parent.appendElement("h2").text(title + ", " + unit);
        Element legend = parent.appendElement("p").addClass("caption").text(caption);
        if (lines.size() > 1) {
            lines.keySet()
                    .forEach(name -> legend.appendElement("b").addClass(name).text(name));
        }
        Element svg = parent.appendElement("svg")
                .attr("viewBox", "0 0 " + WIDTH + " " + HEIGHT)
                .attr("role", "img")
                .attr("aria-label", title + " against message size");
        DoubleSummaryStatistics range =
                lines.values().stream().flatMapToDouble(Arrays::stream).summaryStatistics();
        double[] ticks = scale.ticks(range.getMin(), range.getMax());
        for (double tick : ticks) {
            double y = y(tick, ticks);
            svg.appendElement("path").addClass("rule").attr("d", "M" + point(LEFT, y) + "H" + RIGHT);
            label(svg, LEFT - 8, y + 4, "end", rounded(tick));
        }
        for (int index = 0; index < sizes.size(); index += 2) {
            label(svg, x(index), BOTTOM + 22, "middle", Sizes.format(sizes.get(index)));
        }
        lines.forEach((name, values) -> drawLine(svg.appendElement("g").addClass(name), values, ticks));
    }

    private void drawLine(Element group, double[] values, double[] ticks) {
        Element line = group.appendElement("polyline");
        StringJoiner points = new StringJoiner(" ");
        for (int index = 0; index < values.length; index++) {
            double y = y(values[index], ticks);
            points.add(point(x(index), y));
            group.appendElement("circle")
                    .attr("cx", coordinate(x(index)))
                    .attr("cy", coordinate(y))
                    .attr("r", "3.5")
                    .appendElement("title")
                    .text(Sizes.format(sizes.get(index)) + ": " + rounded(values[index]) + " " + unit);
        }
        line.attr("points", points.toString());
    }

    private static void label(Element svg, double x, double y, String anchor, String text) {
        svg.appendElement("text")
                .attr("x", coordinate(x))
                .attr("y", coordinate(y))
                .attr("text-anchor", anchor)
                .text(text);
    }

    private double x(int index) {
        return LEFT + (RIGHT - LEFT) * index / (sizes.size() - 1.0);
    }

    private double y(double value, double[] ticks) {
        double low = scale.apply(ticks[0]);
        double high = scale.apply(ticks[ticks.length - 1]);
        return BOTTOM - (BOTTOM - TOP) * (scale.apply(value) - low) / (high - low);
    }

    private static String point(double x, double y) {
        return coordinate(x) + "," + coordinate(y);
    }

    private static String coordinate(double value) {
        return String.format(Locale.ROOT, "%.1f", value);
    }

    private static String rounded(double value) {
        NumberFormat format = NumberFormat.getInstance(Locale.ROOT);
        format.setMaximumFractionDigits(Integer.MAX_VALUE);
        return format.format(BigDecimal.valueOf(value).round(new MathContext(3)));
    }
}
