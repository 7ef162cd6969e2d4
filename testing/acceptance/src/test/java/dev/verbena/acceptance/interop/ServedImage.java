package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetEvent;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Our target on one of the lab's links, serving one image. */
final class ServedImage implements AutoCloseable {
    final Path image;
    final BlockDevice disk;
    final SrpTarget target;
    final TargetAddress address;
    private final Device device;
    private final Queue<TargetEvent> events = new ConcurrentLinkedQueue<>();

    ServedImage(Lab lab, Link link, Path folder, long bytes) throws IOException {
        image = folder.resolve("disk.img");
        disk = BlockDevice.openOrCreate(image, bytes, BlockOptions.defaults());
        device = Device.at(link.host(), DeviceOptions.defaults().withProvider(providerOn(link)));
        target = new SrpTarget(List.of(disk), TargetOptions.defaults().withObserver(events::add));
        address = target.listen(device, lab.freshPort(link.host()).getPort());
    }

    static String providerOn(Link link) {
        return link.tap().equals("tap0") ? "roce" : "iwarp";
    }

    List<String> events(TargetEvent.Kind kind) {
        return events.stream()
                .filter(event -> event.kind() == kind)
                .map(TargetEvent::toString)
                .toList();
    }

    /** Returns the faults so far, which {@link #close} then does not complain of. */
    List<String> takeFaults() {
        List<TargetEvent> faults = events.stream()
                .filter(event -> event.kind() == TargetEvent.Kind.FAULT)
                .toList();
        events.removeAll(faults);
        return faults.stream().map(TargetEvent::toString).toList();
    }

    @Override
    public void close() throws IOException {
        target.close();
        device.close();
        disk.close();
        assertThat(events(TargetEvent.Kind.FAULT)).isEmpty();
        assertThat(events(TargetEvent.Kind.DISK_ERROR)).isEmpty();
    }
}
