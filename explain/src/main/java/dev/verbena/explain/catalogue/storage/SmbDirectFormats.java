package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;

import dev.verbena.explain.format.LogFormat;
import java.util.List;

/** SMB Direct (Linux ksmbd's transport_rdma.c and the client's smbdirect.c). */
public final class SmbDirectFormats {
    private SmbDirectFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("<Recv|Send|read/write> error. <|opcode = {}, >status='{:t} ({status})'"),
                followUp(
                        "the SMB connection was lost or made again",
                        "smbd_recv:{} disconnected",
                        "RDMA transport re-established"));
    }
}
