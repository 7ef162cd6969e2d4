package dev.verbena.examples;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpHandlers;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;

/** A program that knows nothing of Verbena, to try under {@code verbena sdp}: the JDK's HTTP client calls its server. */
public class PlainHttp {
    void main() throws Exception {
        var hello = HttpHandlers.of(200, new Headers(), "Hello from the JDK's HTTP server");
        var server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0, "/", hello);
        server.start();
        try (var client = HttpClient.newHttpClient()) {
            var page = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            IO.println(client.send(HttpRequest.newBuilder(page).build(), BodyHandlers.ofString())
                    .body());
        } finally {
            server.stop(0);
        }
    }
}
