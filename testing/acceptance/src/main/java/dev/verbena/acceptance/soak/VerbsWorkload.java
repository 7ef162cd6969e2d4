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
record VerbsWorkload(Device device, InetAddress peer) implements SoakWorkload {
    @Override
    public void run(SplittableRandom random) throws IOException, InterruptedException, SoakFailure {
        try (ProtectionDomain domain = device.createDomain()) {
            Connection connection = device.connect(
                    new InetSocketAddress(peer, SoakServers.VERBS_PORT),
                    ConnectionOptions.defaults().withDomain(domain));
            RemoteRegion remote = RemoteRegion.decode(connection.privateData());
            MemoryRegion buffer = domain.allocate(SoakServers.REGION_BYTES, Access.READ_SINK);
            for (int step = random.nextInt(100); step >= 0; step--) {
                int bytes = SoakWorkload.anySize(random, SoakServers.REGION_BYTES);
                int at = random.nextInt(SoakServers.REGION_BYTES - bytes + 1);
                MemorySegment data = MemorySegment.ofArray(SoakWorkload.anyBytes(random, bytes));
                MemorySegment used = buffer.memory().asSlice(0, bytes).copyFrom(data);
                connection.write(buffer, 0, remote, at, bytes);
                used.fill((byte) 0);
                connection.read(remote, at, buffer, 0, bytes);
                SoakFailure.checkEqual("A Read", data, used);

                byte[] message = SoakWorkload.anyBytes(random, SoakWorkload.anySize(random, 4096));
                connection.send(message);
                SoakFailure.checkEqual(
                        "An echo", MemorySegment.ofArray(message), MemorySegment.ofArray(connection.receive()));
            }
        }
    }
}
