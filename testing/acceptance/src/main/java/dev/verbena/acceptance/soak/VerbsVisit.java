package dev.verbena.acceptance.soak;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RemoteRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.SplittableRandom;

/** Writes to the peer's memory and reads it back, and has messages echoed. */
record VerbsVisit(Device device, InetAddress peer) implements Visit {
    @Override
    public void run(SplittableRandom random) throws IOException, InterruptedException, Finding {
        try (ProtectionDomain domain = device.createDomain()) {
            Connection connection = device.connect(
                    new InetSocketAddress(peer, Side.VERBS_PORT),
                    ConnectionOptions.defaults().withDomain(domain));
            RemoteRegion remote = RemoteRegion.decode(connection.privateData());
            MemoryRegion buffer = domain.allocate(Side.REGION_BYTES, Access.READ_SINK);
            for (int step = random.nextInt(100); step >= 0; step--) {
                int bytes = Visit.anySize(random, Side.REGION_BYTES);
                int at = random.nextInt(Side.REGION_BYTES - bytes + 1);
                MemorySegment data = MemorySegment.ofArray(Visit.anyBytes(random, bytes));
                MemorySegment used = buffer.memory().asSlice(0, bytes).copyFrom(data);
                connection.write(buffer, 0, remote, at, bytes);
                used.fill((byte) 0);
                connection.read(remote, at, buffer, 0, bytes);
                Finding.checkEqual("A Read", data, used);

                byte[] message = Visit.anyBytes(random, Visit.anySize(random, 4096));
                connection.send(message);
                Finding.checkEqual(
                        "An echo", MemorySegment.ofArray(message), MemorySegment.ofArray(connection.receive()));
            }
        }
    }
}
