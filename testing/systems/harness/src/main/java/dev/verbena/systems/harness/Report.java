package dev.verbena.systems.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** The agent's report, or a part of it. A connection between two JVMs under the agent is in it twice, once for each end. */
public record Report(List<Connection> connections) {
    /** One end of a connection. */
    public record Connection(
            long pid, String local, String remote, String provider, long bytesSent, long bytesReceived) {
        public boolean hasPort(int port) {
            return local.endsWith(":" + port) || remote.endsWith(":" + port);
        }
    }

    static Report read(Path file) {
        assertThat(file).as("the agent's report").isRegularFile();
        List<Connection> connections = new ArrayList<>();
        try (JsonParser json = new JsonFactory().createParser(ObjectReadContext.empty(), file)) {
            json.nextToken();
            for (String name; (name = json.nextName()) != null; ) {
                json.nextToken();
                while (name.equals("connections") && json.nextToken() == JsonToken.START_OBJECT) {
                    connections.add(readConnection(json));
                }
                json.skipChildren();
            }
        }
        return new Report(List.copyOf(connections));
    }

    public Report where(Predicate<Connection> condition) {
        return new Report(connections.stream().filter(condition).toList());
    }

    /** Returns the ends that one process held. */
    public Report of(RunningProcess process) {
        return where(connection -> connection.pid() == process.handle().pid());
    }

    public long bytesSent() {
        return connections.stream().mapToLong(Connection::bytesSent).sum();
    }

    public long bytesReceived() {
        return connections.stream().mapToLong(Connection::bytesReceived).sum();
    }

    /** Asserts that there are connections, that all used the transport, and that they moved at least these bytes. */
    public void assertAllOver(Transport transport, long leastSent, long leastReceived) {
        assertAllOver(transport.provider(), leastSent, leastReceived);
    }

    /** Asserts that there are connections, that all used the provider, and that they moved at least these bytes. */
    public void assertAllOver(String provider, long leastSent, long leastReceived) {
        assertThat(connections)
                .as("the connections, which should all be over %s", provider)
                .isNotEmpty()
                .allMatch(connection -> connection.provider().equals(provider));
        assertThat(bytesSent()).as("the bytes sent over %s", provider).isGreaterThanOrEqualTo(leastSent);
        assertThat(bytesReceived()).as("the bytes received over %s", provider).isGreaterThanOrEqualTo(leastReceived);
    }

    private static Connection readConnection(JsonParser json) {
        Map<String, String> fields = new HashMap<>();
        for (String name; (name = json.nextName()) != null; ) {
            json.nextToken();
            fields.put(name, json.getString());
            json.skipChildren();
        }
        return new Connection(
                Long.parseLong(field(fields, "pid")),
                field(fields, "local"),
                field(fields, "remote"),
                field(fields, "provider"),
                Long.parseLong(field(fields, "bytes_sent")),
                Long.parseLong(field(fields, "bytes_received")));
    }

    private static String field(Map<String, String> fields, String name) {
        return Objects.requireNonNull(fields.get(name), () -> "The report has no " + name + " in " + fields);
    }
}
