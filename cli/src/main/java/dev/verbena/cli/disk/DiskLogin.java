package dev.verbena.cli.disk;

import dev.verbena.cli.args.CommonOptions;
import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An SRP initiator that is logged in, and its device if {@code --bind} chose one. */
public final class DiskLogin implements AutoCloseable {
    private final SrpInitiator initiator;
    private final @Nullable Device device;

    private DiskLogin(SrpInitiator initiator, @Nullable Device device) {
        this.initiator = initiator;
        this.device = device;
    }

    public static DiskLogin open(List<TargetAddress> addresses, CommonOptions common, InitiatorOptions options)
            throws RdmaException, InterruptedException {
        if (!common.binds()) {
            return new DiskLogin(
                    SrpInitiator.connect(addresses, options.withDeviceOptions(common.deviceOptions())), null);
        }
        Device device = common.openToward(addresses.getFirst().socketAddress());
        try {
            return new DiskLogin(SrpInitiator.connect(addresses, options.withDevice(device)), device);
        } catch (RdmaException | InterruptedException | RuntimeException e) {
            device.close();
            throw e;
        }
    }

    public SrpInitiator initiator() {
        return initiator;
    }

    /** Opens a LUN. If the target has no such LUN, the exception lists those that it has. */
    public RemoteDisk disk(int lun) throws IOException {
        List<Integer> luns = initiator.luns();
        if (!luns.contains(lun)) {
            String few = luns.stream().limit(8).map(String::valueOf).collect(Collectors.joining(", "));
            throw new IOException("The target has no LUN " + lun
                    + (luns.isEmpty()
                            ? ", nor any other"
                            : ". Its LUNs are: " + few + (luns.size() > 8 ? " and more" : "")));
        }
        return initiator.disk(lun);
    }

    @Override
    public void close() {
        try (device) {
            initiator.close();
        }
    }
}
