package dev.verbena.cli.target.status;

import dev.verbena.cli.output.Amounts;
import dev.verbena.cli.output.Json;
import dev.verbena.cli.output.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Shows {@link StatusJson} to a person. Nothing in it can steer a terminal. */
public final class StatusTable {
    private record Column(String heading, Function<JsonNode, String> cell) {
        Column(String heading, String key) {
            this(heading, row -> row.path(key).asString(""));
        }

        static Column ofBytes(String heading, String key) {
            return new Column(heading, row -> Amounts.bytes(row.path(key).asLong(0)));
        }
    }

    private static final List<Column> ADDRESSES = List.of(
            new Column("address", "address"),
            new Column(
                    "add_target",
                    row -> row.hasNonNull("error")
                            ? "waiting: " + row.path("error").asString("")
                            : row.path("add_target").asString("")));

    private static final List<Column> LOGINS = List.of(
            new Column("host", "address"),
            new Column("initiator port", "initiator_port"),
            new Column("by", "target"),
            new Column("target port", "relative_target_port"),
            new Column("channels", "channels"),
            new Column("since", "since"),
            new Column(
                    "LUNs",
                    row -> row.path("luns")
                            .valueStream()
                            .map(lun -> lun.asString(""))
                            .collect(Collectors.joining(","))));

    private static final List<Column> LUNS = List.of(
            new Column("LUN", "lun"),
            Column.ofBytes("size", "size"),
            new Column("state", StatusTable::stateOf),
            new Column("reads", "reads"),
            Column.ofBytes("read", "bytes_read"),
            new Column("writes", "writes"),
            Column.ofBytes("written", "bytes_written"),
            new Column("errors", "errors"),
            new Column("serial", "serial"),
            new Column("path", row -> row.hasNonNull("path") ? row.path("path").asString("") : "(memory)"));

    private static final List<Column> REGISTRANTS = List.of(
            new Column("LUN", "lun"),
            new Column("key", "key"),
            new Column(
                    "holds",
                    row -> row.path("holder").asBoolean(false)
                            ? row.path("type").asString("")
                            : "-"),
            new Column("APTPL", row -> row.path("aptpl").asBoolean(false) ? "yes" : "no"),
            new Column("initiator port", "initiator_port"),
            new Column(
                    "host",
                    row -> row.hasNonNull("address") ? row.path("address").asString("") : "-"),
            new Column("target port", "relative_target_port"));

    private StatusTable() {}

    public static List<String> lines(JsonNode status) {
        List<String> lines = new ArrayList<>();
        lines.add("Process " + status.path("pid").asString("") + ". "
                + status.path("counters")
                        .propertyStream()
                        .map(counter -> counter.getKey().replace('_', ' ') + ": " + counter.getValue())
                        .collect(Collectors.joining(", ", "Since its start, ", ".")));
        lines.addAll(lastReload(status.path("last_reload")).lines().toList());
        addTable(lines, ADDRESSES, status.path("targets"), "It has no address.");
        addTable(lines, LOGINS, status.path("logins"), "No host is logged in.");
        addTable(lines, LUNS, status.path("luns"), "It has no LUN.");
        for (JsonNode lun : status.path("removing")) {
            lines.add("LUN " + lun.path("lun") + " is being removed. Its disk is still open, and may not be flushed: "
                    + lun.path("path").asString("memory"));
        }
        addTable(lines, REGISTRANTS, registrantsOf(status.path("luns")), "No LUN has a reservation or a registration.");
        return lines.stream().map(Text::printable).toList();
    }

    /** Each registrant, with its LUN's number and reservation. */
    private static List<JsonNode> registrantsOf(JsonNode luns) {
        List<JsonNode> rows = new ArrayList<>();
        for (JsonNode lun : luns) {
            JsonNode reservations = lun.path("reservations");
            for (JsonNode registrant : reservations.path("registrants")) {
                rows.add(Json.object()
                        .set("lun", lun.path("lun"))
                        .set("type", reservations.path("type"))
                        .set("aptpl", reservations.path("aptpl"))
                        .setAll(registrant.asObject()));
            }
        }
        return rows;
    }

    private static String lastReload(JsonNode reload) {
        if (!reload.isObject()) {
            return "It has not been reloaded.";
        }
        return "The last reload, at " + reload.path("time").asString("")
                + (reload.path("applied").asBoolean(false)
                        ? ", was applied."
                        : ", was refused: " + reload.path("error").asString(""));
    }

    private static String stateOf(JsonNode lun) {
        if (lun.path("stalled").asBoolean(false)) {
            return "stalled";
        }
        if (lun.path("read_only").asBoolean(false)) {
            return "read-only";
        }
        return lun.path("write_through").asBoolean(false) ? "write-through" : "read-write";
    }

    private static void addTable(List<String> lines, List<Column> columns, Iterable<JsonNode> items, String ifEmpty) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(columns.stream().map(Column::heading).toList());
        items.forEach(item -> rows.add(
                columns.stream().map(column -> column.cell().apply(item)).toList()));
        lines.add("");
        if (rows.size() == 1) {
            lines.add(ifEmpty);
            return;
        }
        String format = IntStream.range(0, columns.size())
                .mapToObj(i -> "%-"
                        + rows.stream()
                                .mapToInt(row -> row.get(i).length())
                                .max()
                                .orElseThrow() + "s")
                .collect(Collectors.joining("  "));
        rows.forEach(row -> lines.add(format.formatted(row.toArray()).stripTrailing()));
    }
}
