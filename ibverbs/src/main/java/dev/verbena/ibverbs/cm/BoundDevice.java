package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Sockaddr;
import dev.verbena.ibverbs.ffi.Verbs.Context;
import dev.verbena.ibverbs.ffi.Verbs.DeviceStruct;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The device, port and GID that the RDMA CM chooses for a local address. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record BoundDevice(String deviceName, int port, byte[] gid) {
    /** Binds a temporary id to the address, and reads what the RDMA CM chose for it. */
    public static BoundDevice of(InetAddress address) throws ErrnoException {
        long channel = NativeLibrary.RDMACM.callForPointer("rdma_create_event_channel");
        try (Arena arena = Arena.ofConfined()) {
            long id = RdmaCmId.createNative(channel, 0);
            try {
                NativeLibrary.RDMACM.callChecked(
                        "rdma_bind_addr", id, Sockaddr.write(arena, new InetSocketAddress(address, 0)));
                long context = RdmaCma.Id.VERBS.get(id);
                // Binding to loopback or the wildcard succeeds, but chooses no device.
                if (context == 0) {
                    throw new ErrnoException("rdma_bind_addr", Libc.ENODEV);
                }
                return new BoundDevice(
                        DeviceStruct.NAME.getString(Context.DEVICE.get(context)),
                        RdmaCma.Id.PORT_NUM.getInt(id),
                        RdmaCma.Id.SGID.getBytes(id));
            } finally {
                NativeLibrary.RDMACM.call("rdma_destroy_id", id);
            }
        } finally {
            NativeLibrary.RDMACM.call("rdma_destroy_event_channel", channel);
        }
    }
}
