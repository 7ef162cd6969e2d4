package dev.verbena.cli.target.config;

import dev.verbena.cli.args.CommonOptions;
import dev.verbena.verbs.DeviceOptions;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How the device at each of a target's addresses is opened. */
public record DeviceConfig(
        String provider,
        boolean crc,
        @Nullable Integer mtu,
        @Nullable Integer trafficClass,
        @Nullable Integer serviceLevel,
        @Nullable Path pcap) {
    private static final int MAX_PROGRESS_GROUPS = 8;

    public static DeviceConfig of(CommonOptions flags) {
        return new DeviceConfig(
                flags.provider(),
                flags.crc(),
                flags.mtu().orElse(null),
                flags.trafficClass().orElse(null),
                flags.serviceLevel().orElse(null),
                flags.pcap().orElse(null));
    }

    /** On iwarp and shm each channel has a stream of its own, so the channels can spread over the cores. */
    public DeviceOptions options() {
        int cores = Math.min(Runtime.getRuntime().availableProcessors(), MAX_PROGRESS_GROUPS);
        DeviceOptions options = DeviceOptions.defaults()
                .withProvider(provider)
                .withCrc(crc)
                .withProgressGroups(provider.equals("iwarp") || provider.equals("shm") ? cores : 1);
        options = mtu == null ? options : options.withMtu(mtu);
        options = trafficClass == null ? options : options.withTrafficClass(trafficClass);
        options = serviceLevel == null ? options : options.withServiceLevel(serviceLevel);
        return pcap == null ? options : options.withCapture(pcap);
    }
}
