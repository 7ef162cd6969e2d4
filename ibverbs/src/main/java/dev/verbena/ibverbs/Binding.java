package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.Context;
import dev.verbena.ibverbs.Verbs.Dev;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The device, port and GID that the RDMA CM chooses for a local address. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record Binding(String deviceName, int port, byte[] gid) {
    static Binding of(InetAddress address) throws Errno {
        long channel = Library.CM.create("rdma_create_event_channel");
        try (Arena arena = Arena.ofConfined()) {
            long id = CmId.createNative(channel, 0);
            try {
                Library.CM.check("rdma_bind_addr", id, SocketAddresses.write(arena, new InetSocketAddress(address, 0)));
                long context = Cm.Id.VERBS.get(id);
                // Binding to loopback or the wildcard succeeds, but chooses no device.
                if (context == 0) {
                    throw new Errno("rdma_bind_addr", Libc.ENODEV);
                }
                return new Binding(
                        Dev.NAME.getString(Context.DEVICE.get(context)),
                        Cm.Id.PORT_NUM.getInt(id),
                        Cm.Id.SGID.getBytes(id));
            } finally {
                Library.CM.call("rdma_destroy_id", id);
            }
        } finally {
            Library.CM.call("rdma_destroy_event_channel", channel);
        }
    }
}
