package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.device.PortChoice;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Sockaddr;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** Asks the RDMA CM which device, port, GID and partition it chooses for a local address. */
public final class BoundDevice {
    private BoundDevice() {}

    /** Binds a temporary id to the address, and reads what the RDMA CM chose for it. */
    public static PortChoice.ByAddress of(InetAddress address) throws ErrnoException {
        long channel = NativeLibrary.RDMACM.callForPointer("rdma_create_event_channel");
        try (Arena arena = Arena.ofConfined()) {
            long id = RdmaCmId.createNative(channel, 0);
            try {
                NativeLibrary.RDMACM.callChecked(
                        "rdma_bind_addr", id, Sockaddr.write(arena, new InetSocketAddress(address, 0)));
                // Binding to loopback or the wildcard succeeds, but chooses no device.
                String name =
                        RdmaCmId.deviceNameOf(id).orElseThrow(() -> new ErrnoException("rdma_bind_addr", Libc.ENODEV));
                return new PortChoice.ByAddress(
                        name,
                        RdmaCma.Id.PORT_NUM.getInt(id),
                        address,
                        RdmaCma.Id.SGID.getBytes(id),
                        ByteBuffer.wrap(RdmaCma.Id.PKEY.getBytes(id)).getChar());
            } finally {
                NativeLibrary.RDMACM.call("rdma_destroy_id", id);
            }
        } finally {
            NativeLibrary.RDMACM.call("rdma_destroy_event_channel", channel);
        }
    }
}
