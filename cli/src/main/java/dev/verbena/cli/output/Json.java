package dev.verbena.cli.output;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Prints results for scripts. */
public final class Json {
    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Rounds to six significant digits, which is more than the precision of any measurement here. */
    public static double rounded(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(6)).doubleValue();
    }

    public static void print(PrintWriter out, JsonNode json) {
        out.println(json.toPrettyString());
    }
}
