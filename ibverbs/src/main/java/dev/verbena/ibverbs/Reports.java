package dev.verbena.ibverbs;

import dev.verbena.ibverbs.survey.Host;
import dev.verbena.ibverbs.survey.LibraryView;
import dev.verbena.ibverbs.survey.Survey;
import dev.verbena.verbs.spi.Provider;
import java.util.List;
import java.util.stream.Collectors;

/** What this host has, for {@code verbena devices}: asks the library, and leaves the rest to the survey. */
final class Reports {
    private Reports() {}

    static Provider.Report report() {
        LibraryView library = IbverbsProvider.obstacle()
                .<LibraryView>map(LibraryView.Unavailable::new)
                .orElseGet(Reports::list);
        Survey survey = Survey.of(IbverbsProvider.NAME, Host.local(Memlock.limit()), library);
        return new Provider.Report(
                "Real adapters, through libibverbs and librdmacm", survey.devices(), survey.warnings());
    }

    private static LibraryView list() {
        try {
            return new LibraryView.Listed(
                    Adapter.names().stream().map(Reports::open).toList());
        } catch (Errno e) {
            return new LibraryView.ListFailed(e.fact());
        }
    }

    private static LibraryView.Entry open(String name) {
        try (Adapter adapter = Adapter.open(name)) {
            List<Adapter.Port> ports = adapter.ports();
            if (ports.isEmpty()) {
                return new LibraryView.Refused(name, "It has no ports.");
            }
            return new LibraryView.Opened(
                    adapter.facts(ports.getFirst()),
                    ports.stream().collect(Collectors.toMap(Adapter.Port::number, Adapter.Port::mtu)));
        } catch (Errno e) {
            return new LibraryView.Refused(name, e.fact());
        }
    }
}
