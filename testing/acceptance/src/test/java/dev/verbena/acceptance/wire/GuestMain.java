package dev.verbena.acceptance.wire;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;

/** The guest's process: plays the halves that it is told to, until it gets an empty order. */
final class GuestMain {
    private GuestMain() {}

    /** Takes the provider, this end's address and control port, and the other end's. */
    public static void main(String[] arguments) throws Exception {
        InetAddress local = InetAddress.ofLiteral(arguments[1]);
        InetAddress peer = InetAddress.ofLiteral(arguments[3]);
        List<WireCase> cases = WireCase.all();
        try (Device device = Device.at(local, DeviceOptions.defaults().withProvider(arguments[0]));
                Socket socket = new Socket()) {
            // The RDMA CM picks ephemeral ports without asking TCP, so siw could collide with one taken here.
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(local, Integer.parseInt(arguments[2])));
            socket.connect(new InetSocketAddress(peer, Integer.parseInt(arguments[4])));
            Control control = new Control(socket, Duration.ZERO);
            control.tell(Traits.of(device).format());
            for (String order = control.hear(); !order.isEmpty(); order = control.hear()) {
                String[] words = order.split(" ", 3);
                Player player = new Player(device, control, peer, Traits.parse(words[2]));
                var _ = player.play(cases.get(Integer.parseInt(words[0])), Part.ALL.get(Integer.parseInt(words[1])));
            }
        }
    }
}
