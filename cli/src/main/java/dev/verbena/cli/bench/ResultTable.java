package dev.verbena.cli.bench;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.function.Function;

/** Prints each row as soon as it has been measured. */
public final class ResultTable {
    private final PrintWriter out;
    private final RunSettings conditions;
    private boolean begun;

    public ResultTable(PrintWriter out, RunSettings conditions) {
        this.out = out;
        this.conditions = conditions;
    }

    public void print(BenchResult result) {
        if (!begun) {
            out.println(conditions.describe());
            printRow(ResultColumn::heading);
            begun = true;
        }
        printRow(column -> column.cell().apply(result));
    }

    private void printRow(Function<ResultColumn, String> text) {
        out.println(ResultColumn.ALL.stream()
                .map(column -> String.format("%" + column.width() + "s", text.apply(column)))
                .collect(joining(" ")));
        out.flush();
    }
}
