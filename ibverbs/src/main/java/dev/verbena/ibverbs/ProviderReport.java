package dev.verbena.ibverbs;

import dev.verbena.ibverbs.device.IbvContext;
import dev.verbena.ibverbs.device.PortAttributes;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.survey.Survey;
import dev.verbena.ibverbs.survey.VerbsDeviceList;
import dev.verbena.verbs.host.read.HostView;
import dev.verbena.verbs.spi.Provider;
import java.util.List;
import java.util.stream.Collectors;

/** Builds the report for {@code verbena devices}, from what libibverbs lists and what the survey reads in sysfs. */
final class ProviderReport {
    private ProviderReport() {}

    static Provider.Report report() {
        VerbsDeviceList library = IbverbsProvider.whyUnavailable(true)
                .<VerbsDeviceList>map(VerbsDeviceList.Unavailable::new)
                .orElseGet(ProviderReport::list);
        Survey survey = Survey.of(IbverbsProvider.NAME, HostView.ofThisProcess(), library);
        return new Provider.Report(
                "Real adapters, through libibverbs and librdmacm", survey.devices(), survey.warnings());
    }

    private static VerbsDeviceList list() {
        try {
            return new VerbsDeviceList.Listed(
                    IbvContext.deviceNames().stream().map(ProviderReport::open).toList());
        } catch (ErrnoException e) {
            return new VerbsDeviceList.ListFailed(e.fact());
        }
    }

    private static VerbsDeviceList.Entry open(String name) {
        try (IbvContext context = IbvContext.open(name)) {
            if (!context.hasKnownTransport()) {
                return new VerbsDeviceList.Unsupported(name);
            }
            List<PortAttributes> ports = context.queryPorts();
            if (ports.isEmpty()) {
                return new VerbsDeviceList.Refused(name, "It has no ports.");
            }
            return new VerbsDeviceList.Opened(
                    context.facts(IbverbsProvider.NAME, ports.getFirst()),
                    ports.stream().collect(Collectors.toMap(PortAttributes::number, PortAttributes::activeMtu)));
        } catch (ErrnoException e) {
            return new VerbsDeviceList.Refused(name, e.fact());
        }
    }
}
