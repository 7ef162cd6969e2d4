package dev.verbena.explain.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Converts a line of {@code journalctl -o json}, or of a container's JSON log, to the form that syslog writes. */
final class JsonLogRecord {
    private static final JsonFactory JSON = new JsonFactory();

    private JsonLogRecord() {}

    /** Returns the line unchanged if it is not such a record. */
    static String asText(String line) {
        Map<String, String> members = new HashMap<>();
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), line)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                members.put(name, value(parser));
            }
        } catch (JacksonException _) {
            return line;
        }
        String message = members.getOrDefault("MESSAGE", members.get("log"));
        if (message == null) {
            return line;
        }
        String micros = members.getOrDefault("__REALTIME_TIMESTAMP", "");
        if (!micros.matches("\\d{1,17}")) {
            return (members.getOrDefault("time", "") + " " + message).strip();
        }
        return Instant.EPOCH
                        .plusNanos(1000 * (Long.parseLong(micros) % 1_000_000))
                        .plusSeconds(Long.parseLong(micros) / 1_000_000)
                + " " + members.getOrDefault("_HOSTNAME", "localhost") + " "
                + members.getOrDefault("SYSLOG_IDENTIFIER", "unknown") + "[" + members.getOrDefault("_PID", "0") + "]: "
                + message;
    }

    /** The journal writes a message that has control characters as an array of bytes. */
    private static String value(JsonParser parser) {
        JsonToken token = parser.nextToken();
        if (token == JsonToken.START_ARRAY) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            for (token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                bytes.write(parser.skipChildren().getValueAsInt(' '));
            }
            return bytes.toString(UTF_8);
        }
        return parser.skipChildren().getValueAsString("");
    }
}
