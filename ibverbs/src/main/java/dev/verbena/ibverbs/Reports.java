package dev.verbena.ibverbs;

import dev.verbena.verbs.spi.DeviceFacts;
import dev.verbena.verbs.spi.Provider;
import java.util.ArrayList;
import java.util.List;

/** What this host has, for {@code verbena devices}. */
final class Reports {
    private Reports() {}

    static Provider.Report report() {
        List<DeviceFacts> devices = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        IbverbsProvider.obstacle().ifPresentOrElse(warnings::add, () -> survey(devices, warnings));
        return new Provider.Report("Real adapters, through libibverbs and librdmacm", devices, warnings);
    }

    private static void survey(List<DeviceFacts> devices, List<String> warnings) {
        try {
            for (String name : Adapter.names()) {
                try (Adapter adapter = Adapter.open(name)) {
                    devices.add(adapter.facts(adapter.ports().getFirst()));
                } catch (Errno e) {
                    warnings.add(name + " cannot be opened. " + e.fact());
                }
            }
        } catch (Errno e) {
            warnings.add("No RDMA device was found. " + e.fact());
        }
    }
}
