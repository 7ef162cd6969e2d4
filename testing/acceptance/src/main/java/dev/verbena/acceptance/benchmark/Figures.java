package dev.verbena.acceptance.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the runs of a row saw. */
final class Figures {
    /** The runs of one trial, from the least to the most. */
    record Series(String trial, List<Double> values) {
        Series {
            values = values.stream().sorted().toList();
        }

        double median() {
            return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
        }
    }

    private final Row row;
    private final Map<Trial, List<Double>> values = new HashMap<>();

    private Figures(Row row) {
        this.row = row;
    }

    /** The trials take turns, so that a machine whose speed drifts favours none of them. */
    static Figures measure(Row row, int runs, Trial.Times times, PrintWriter progress)
            throws IOException, InterruptedException {
        Figures figures = new Figures(row);
        Quantity quantity = row.quantity();
        for (int run = 1; run <= runs; run++) {
            for (Row.Contender contender : row.contenders()) {
                for (Trial trial : contender.trials()) {
                    double value = quantity.of(trial.run(times));
                    figures.values
                            .computeIfAbsent(trial, _ -> new ArrayList<>())
                            .add(value);
                    progress.printf(
                            "%s %d/%d: %s %s, %s%n",
                            row.id(), run, runs, quantity.format(value), quantity.unit(), trial.name());
                }
            }
        }
        return figures;
    }

    /** The contender's trial with the best median, if it has any. */
    Optional<Series> best(String contender) {
        Comparator<Series> byMedian = Comparator.comparingDouble(Series::median);
        return row.contenders().stream()
                .filter(each -> each.name().equals(contender))
                .flatMap(each -> each.trials().stream())
                .map(trial -> new Series(trial.name(), values.getOrDefault(trial, List.of())))
                .min(row.quantity().lessIsBetter() ? byMedian : byMedian.reversed());
    }
}
