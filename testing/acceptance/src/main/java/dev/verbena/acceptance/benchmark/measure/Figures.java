package dev.verbena.acceptance.benchmark.measure;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** What the runs of a row saw. */
public final class Figures {
    /** The runs of one trial, from the least to the most. */
    record Series(String trial, List<Double> values) {
        Series {
            values = values.stream().sorted().toList();
        }

        double median() {
            return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
        }
    }

    /** A contender with more trials than this runs them all briefly, and then only the best ones in full. */
    private static final int FULL_TRIALS = 2;

    private static final int BRIEF_RUNS = 2;
    private static final double BRIEF_SECONDS = 0.2;

    private final Row row;
    private final Map<Trial, List<Double>> values = new HashMap<>();

    private Figures(Row row) {
        this.row = row;
    }

    /** The trials take turns, so that a machine whose speed drifts favours none of them. */
    public static Figures measure(Row row, int runs, Trial.Times times, PrintWriter progress)
            throws IOException, InterruptedException {
        Figures figures = new Figures(row);
        List<Trial> trials = row.contenders().stream()
                .flatMap(contender -> contender.trials().stream())
                .toList();
        try {
            figures.takeTurns(runs, times, progress);
            for (Trial trial : trials) {
                trial.finish();
            }
        } finally {
            trials.forEach(Trial::release);
        }
        return figures;
    }

    private void takeTurns(int runs, Trial.Times times, PrintWriter progress) throws IOException, InterruptedException {
        Quantity quantity = row.quantity();
        List<Trial> chosen = new ArrayList<>();
        for (Row.Contender contender : row.contenders()) {
            chosen.addAll(choose(contender.trials(), times, progress));
        }
        for (int run = 1; run <= runs; run++) {
            for (Trial trial : chosen) {
                double value = quantity.of(trial.run(times));
                values.computeIfAbsent(trial, _ -> new ArrayList<>()).add(value);
                progress.printf(
                        "%s %d/%d: %s %s, %s%n",
                        row.id(), run, runs, quantity.format(value), quantity.unit(), trial.name());
            }
        }
    }

    /** Ranks the trials by their best brief run, since noise only ever slows one down. Those runs are not reported. */
    private List<Trial> choose(List<Trial> trials, Trial.Times times, PrintWriter progress)
            throws IOException, InterruptedException {
        if (trials.size() <= FULL_TRIALS) {
            return trials;
        }
        Quantity quantity = row.quantity();
        Comparator<Double> bestFirst = quantity.lessIsBetter() ? Comparator.naturalOrder() : Comparator.reverseOrder();
        Trial.Times brief = new Trial.Times(times.warmUp(), Math.min(times.measured(), BRIEF_SECONDS));
        Map<Trial, Double> best = new HashMap<>();
        for (int run = 0; run < BRIEF_RUNS; run++) {
            for (Trial trial : trials) {
                double value = quantity.of(trial.run(brief));
                best.merge(trial, value, BinaryOperator.minBy(bestFirst));
                progress.printf(
                        "%s briefly: %s %s, %s%n", row.id(), quantity.format(value), quantity.unit(), trial.name());
            }
        }
        return best.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(bestFirst))
                .limit(FULL_TRIALS)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The subject's figure divided by the baseline's, if both were measured. */
    Optional<Double> ratio(String subject, String baseline) {
        return best(subject).flatMap(ours -> best(baseline).map(theirs -> ours.median() / theirs.median()));
    }

    /** How many times as fast as the baseline the subject is, if both were measured. */
    public Optional<Double> speedUp(String subject, String baseline) {
        return row.quantity().lessIsBetter()
                ? ratio(subject, baseline).map(ratio -> 1 / ratio)
                : ratio(subject, baseline);
    }

    /** The contender's trial with the best median, if it has any. */
    Optional<Series> best(String contender) {
        Comparator<Series> byMedian = Comparator.comparingDouble(Series::median);
        return row.contenders().stream()
                .filter(each -> each.name().equals(contender))
                .flatMap(each -> each.trials().stream())
                .filter(values::containsKey)
                .map(trial -> new Series(trial.name(), values.getOrDefault(trial, List.of())))
                .min(row.quantity().lessIsBetter() ? byMedian : byMedian.reversed());
    }
}
