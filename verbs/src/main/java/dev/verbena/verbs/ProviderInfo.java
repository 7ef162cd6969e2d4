package dev.verbena.verbs;

import dev.verbena.verbs.spi.Provider;
import java.util.List;

/** One provider on the class path or module path, and the devices that it finds on this host. */
public final class ProviderInfo {
    private final String name;
    private final Provider.Report report;

    ProviderInfo(Provider provider) {
        this.name = provider.name();
        this.report = provider.report();
    }

    public String name() {
        return name;
    }

    /** What the provider is, in a line. */
    public String summary() {
        return report.summary();
    }

    /** All that the host has, {@linkplain DeviceInfo#isUsable usable} or not. */
    public List<DeviceInfo> devices() {
        return report.devices().stream().map(DeviceInfo::new).toList();
    }

    /** What keeps the provider, or one of its devices, from working well or at all. */
    public List<String> warnings() {
        return report.warnings();
    }
}
