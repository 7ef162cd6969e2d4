package dev.verbena.cli.explain;

import dev.verbena.cli.output.Text;
import dev.verbena.explain.Decoding;
import dev.verbena.explain.Explanation;
import dev.verbena.explain.Field;
import dev.verbena.explain.Incident;
import dev.verbena.explain.LogLine;
import dev.verbena.explain.Moment;
import dev.verbena.explain.Suspect;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.util.DefaultPrettyPrinter;

/**
 * Prints an explanation as JSON. It streams, since starting Jackson's object mapper takes longer than explaining a log.
 */
public final class ExplanationJson {
    private ExplanationJson() {}

    public static void print(PrintWriter out, Explanation explanation) {
        print(out, json -> {
            objects(json, "incidents", explanation.incidents(), incident -> incident(json, incident));
            strings(json, "notes", explanation.notes());
        });
    }

    public static void print(PrintWriter out, Decoding decoding) {
        print(out, json -> {
            fields(json, decoding.fields());
            causes(json, decoding.causes());
            strings(json, "next_steps", decoding.nextSteps());
        });
    }

    private static void print(PrintWriter out, Consumer<JsonGenerator> members) {
        JsonFactory factory = JsonFactory.builder()
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .build();
        ObjectWriteContext indented = new ObjectWriteContext.Base() {
            @Override
            public PrettyPrinter getPrettyPrinter() {
                return new DefaultPrettyPrinter();
            }
        };
        try (JsonGenerator json = factory.createGenerator(indented, out)) {
            json.writeStartObject();
            members.accept(json);
            json.writeEndObject();
        }
        out.println();
    }

    private static void incident(JsonGenerator json, Incident incident) {
        json.writeStringProperty("summary", incident.summary());
        json.writeObjectPropertyStart("first_fault");
        json.writeStringProperty("file", incident.firstFault().file());
        json.writeNumberProperty("line", incident.firstFault().number());
        json.writeStringProperty("text", incident.firstFault().text());
        json.writeEndObject();
        json.writeObjectPropertyStart("facts");
        incident.facts().forEach(json::writeStringProperty);
        json.writeEndObject();
        fields(json, incident.fields());
        causes(json, incident.causes());
        strings(json, "findings", incident.findings());
        moments(json, "consequences", incident, Moment.Kind.CONSEQUENCE);
        moments(json, "repeats", incident, Moment.Kind.REPEAT);
        strings(json, "next_steps", incident.nextSteps());
    }

    /**
     * Lists the line numbers in the file of the first fault. Lines of other files are listed with their file's name.
     */
    private static void moments(JsonGenerator json, String name, Incident incident, Moment.Kind kind) {
        Map<Boolean, List<LogLine>> lines = incident.timeline().stream()
                .filter(moment -> moment.kind() == kind)
                .map(Moment::line)
                .collect(Collectors.partitioningBy(
                        line -> line.file().equals(incident.firstFault().file())));
        json.writeObjectPropertyStart(name);
        json.writeNumberProperty("count", incident.count(kind));
        json.writeArrayPropertyStart("lines");
        lines.getOrDefault(true, List.of()).stream()
                .mapToLong(LogLine::number)
                .distinct()
                .forEach(json::writeNumber);
        json.writeEndArray();
        objects(json, "elsewhere", lines.getOrDefault(false, List.of()), line -> {
            json.writeStringProperty("file", line.file());
            json.writeNumberProperty("line", line.number());
        });
        json.writeEndObject();
    }

    private static void fields(JsonGenerator json, List<Field> fields) {
        objects(json, "fields", fields, field -> {
            json.writeStringProperty("name", field.name());
            json.writeStringProperty("value", field.value());
            json.writeStringProperty("meaning", field.meaning());
        });
    }

    private static void causes(JsonGenerator json, List<Suspect> causes) {
        objects(json, "causes", causes, suspect -> {
            json.writeStringProperty("id", suspect.cause().id());
            json.writeStringProperty("confidence", Text.lowerCase(suspect.confidence()));
            json.writeStringProperty("why", suspect.why());
        });
    }

    private static <T> void objects(JsonGenerator json, String name, List<T> items, Consumer<T> members) {
        json.writeArrayPropertyStart(name);
        for (T item : items) {
            json.writeStartObject();
            members.accept(item);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void strings(JsonGenerator json, String name, List<String> strings) {
        json.writeArrayPropertyStart(name);
        strings.forEach(json::writeString);
        json.writeEndArray();
    }
}
