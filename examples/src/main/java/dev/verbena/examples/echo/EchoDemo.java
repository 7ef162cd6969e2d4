package dev.verbena.examples.echo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.verbs.Device;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Runs an {@link EchoServer} on loopback, with two clients. */
public final class EchoDemo {
    private EchoDemo() {}

    public static void main(String[] args) throws Exception {
        run(IO::println);
    }

    static void run(Consumer<String> out) throws Exception {
        try (var serverDevice = Device.at(InetAddress.getLoopbackAddress());
                var server = new EchoServer(serverDevice, /* port= */ 0, /* maxClients= */ 16, IO::println)) {
            var serving = new FutureTask<Void>(() -> {
                server.run();
                return null;
            });
            Thread.ofPlatform().start(serving);
            try (var device = Device.toward(server.address());
                    var first = device.connect(server.address());
                    var second = device.connect(server.address())) {
                first.send("one".getBytes(UTF_8));
                second.send("two".getBytes(UTF_8));
                for (var client : List.of(first, second)) {
                    out.accept("Echoed: " + new String(client.receive(), UTF_8));
                }
            } finally {
                server.stop();
                serving.get();
            }
        }
    }
}
