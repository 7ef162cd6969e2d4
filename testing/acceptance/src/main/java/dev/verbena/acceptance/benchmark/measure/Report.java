package dev.verbena.acceptance.benchmark.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** The lines that are printed for a row. */
public final class Report {
    private Report() {}

    public static List<String> of(Row row, Figures figures) {
        List<String> lines = new ArrayList<>();
        lines.add(row.title() + " [" + row.id() + "]");
        for (Row.Contender contender : row.contenders()) {
            lines.add(String.format("  %-31s", contender.name())
                    + figures.best(contender.name())
                            .map(series -> describe(series, row.quantity()))
                            .orElse("not measured"));
        }
        for (Row.Ratio ratio : row.ratios()) {
            lines.add(String.format("  %-54s", ratio.subject() + " / " + ratio.baseline())
                    + figures.ratio(ratio.subject(), ratio.baseline())
                            .map(value -> judge(value, ratio.target(), row.quantity()))
                            .orElse("not measured"));
        }
        return lines;
    }

    private static String describe(Figures.Series series, Quantity quantity) {
        String range = "(" + quantity.format(series.values().getFirst()) + " to "
                + quantity.format(series.values().getLast()) + ")";
        return String.format(
                "%8s %-6s%-19s %s", quantity.format(series.median()), quantity.unit(), range, series.trial());
    }

    private static String judge(double ratio, OptionalDouble target, Quantity quantity) {
        String figure = String.format(Locale.ROOT, "%6.2f x", ratio);
        if (target.isEmpty()) {
            return figure;
        }
        double bound = target.getAsDouble();
        boolean met = quantity.lessIsBetter() ? ratio <= bound : ratio >= bound;
        return figure + "   target " + (quantity.lessIsBetter() ? "at most " : "at least ") + bound + ": "
                + (met ? "met" : "MISSED");
    }
}
