package dev.verbena.uverbs.report;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** The file of {@code --report}. It is opened before the command starts, so that a bad path is found at once. */
public final class ReportFile implements AutoCloseable {
    private static final int VERSION = 1;

    private final Path path;
    private final OutputStream out;

    public ReportFile(Path path) throws IOException {
        this.path = path;
        try {
            out = new FileOutputStream(path.toFile());
        } catch (IOException e) {
            throw new IOException("The report cannot be written: " + e.getMessage(), e);
        }
    }

    public void write(RunLog log, Map<String, Long> counters, long seed) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
            json.writeStartObject();
            json.writeNumberProperty("version", VERSION);
            json.writeArrayPropertyStart("faults");
            log.faults().forEach(fault -> write(json, fault));
            json.writeEndArray();
            json.writeArrayPropertyStart("findings");
            log.findings()
                    .forEach(finding -> json.writeStartObject()
                            .writeNumberProperty("pid", finding.pid())
                            .writeStringProperty("text", finding.text())
                            .writeEndObject());
            json.writeEndArray();
            Map<String, Long> all = new TreeMap<>(counters);
            all.put("faults", log.faultCount());
            all.put("findings", log.findingCount());
            json.writeObjectPropertyStart("counters");
            all.forEach(json::writeNumberProperty);
            json.writeEndObject();
            json.writeNumberProperty("seed", seed);
            json.writeEndObject();
        }
        try {
            out.write((text + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new IOException("The report cannot be written: " + path + " (" + e.getMessage() + ")", e);
        }
    }

    private static void write(JsonGenerator json, RunLog.Fault fault) {
        json.writeStartObject()
                .writeNumberProperty("pid", fault.pid())
                .writeStringProperty(
                        "qpn", fault.queuePair() == 0 ? null : "0x" + Integer.toHexString(fault.queuePair()))
                .writeStringProperty(
                        "status", fault.failure().status().map(Enum::name).orElse(null))
                .writeStringProperty("cause", fault.failure().cause().id())
                .writeBooleanProperty("injected", fault.injected())
                .writeStringProperty("text", fault.text())
                .writeEndObject();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
