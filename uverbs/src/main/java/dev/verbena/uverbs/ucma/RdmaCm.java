package dev.verbena.uverbs.ucma;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.roce.cm.ConnectionManager;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.ucma.route.Host;
import dev.verbena.uverbs.ucma.route.Router;

/** The RDMA CM of one device: what all the open files of {@code rdma_cm} share. */
public final class RdmaCm {
    /** Takes the reason for an error that a program would not have met on Linux. */
    public interface Notes {
        void add(int pid, String note);
    }

    final IbDevice device;
    final Notes notes;
    final Router router;
    final IdTable ids = new IdTable();
    final PortTable ports;
    final IncomingCalls incoming;
    final ConnectionManager manager;

    public RdmaCm(IbDevice device, Host host, Notes notes) {
        this.device = device;
        this.notes = notes;
        router = new Router(device.address(), host);
        ports = new PortTable(host, device.worker().madDemux()::nextEphemeralPort);
        incoming = new IncomingCalls(device.group(), router, ports);
        manager = new ConnectionManager(device.worker(), incoming::onRequest);
    }

    /** Opens a file, as {@link DeviceFile.Opener#openRdmaCm} does. */
    public DeviceFile open(int socket) {
        return new UcmaFile(this, new EventChannel(socket, device.group()::now));
    }
}
