package dev.verbena.verbs;

import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.support.Addresses;
import java.io.File;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Finds providers, and chooses among them. */
final class Providers {
    private static final String ADAPTERS = "ibverbs";

    /** The local addresses that have been warned of. */
    private static final Set<InetAddress> WARNED = ConcurrentHashMap.newKeySet();

    private Providers() {}

    /** All of them, the preferred first. */
    static List<Provider> all() {
        return ServiceLoader.load(Provider.class, Provider.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .sorted(Comparator.comparingInt(Provider::rank).reversed())
                .toList();
    }

    static Provider choose(InetAddress address, Optional<String> name) throws RdmaException {
        List<Provider> all = all();
        for (Provider provider : all) {
            if (provider.ownAddressToward(address) != null) {
                return provider;
            }
        }
        for (Provider provider : all) {
            if (name.map(provider.name()::equals).orElseGet(() -> provider.serves(address))) {
                if (name.isEmpty() && !provider.name().equals(ADAPTERS)) {
                    warnOfUnusedAdapters(all, provider, address);
                }
                return provider;
            }
        }
        String summary = name.map(wanted -> "There is no provider named \"" + wanted + "\"")
                .orElse("No provider has a device at " + Addresses.format(address));
        throw notFound(all, summary);
    }

    /** The named provider, or else that of adapters. */
    static Provider forNamedDevice(Optional<String> name) throws RdmaException {
        List<Provider> all = all();
        String wanted = name.orElse(ADAPTERS);
        return find(all, wanted).orElseThrow(() -> notFound(all, "There is no provider named \"" + wanted + "\""));
    }

    private static Optional<Provider> find(List<Provider> all, String name) {
        return all.stream().filter(provider -> provider.name().equals(name)).findFirst();
    }

    /** A software provider cannot talk to a peer's adapter, or is far slower, so choosing one is never silent. */
    private static void warnOfUnusedAdapters(List<Provider> all, Provider chosen, InetAddress address) {
        if (address.isLoopbackAddress() || WARNED.contains(address)) {
            return;
        }
        String[] devices = new File("/sys/class/infiniband").list();
        if (devices != null && devices.length > 0 && WARNED.add(address)) {
            String reason = find(all, ADAPTERS)
                    .map(adapters -> adapters.whyNotAt(address).orElse("The kernel does not offer it to programs."))
                    .orElse("verbena-ibverbs is not on the class path or the module path.");
            System.getLogger("dev.verbena")
                    .log(
                            System.Logger.Level.WARNING,
                            "This host has " + String.join(", ", devices) + ", but the device at "
                                    + Addresses.format(address)
                                    + " uses the software provider " + chosen.name() + ". " + reason
                                    + " Run \"verbena devices\" for more, or name a provider with DeviceOptions.withProvider.");
        }
    }

    private static RdmaException notFound(List<Provider> all, String summary) {
        if (all.isEmpty()) {
            return Failure.of(Cause.NO_DEVICE, summary, "No provider is installed.")
                    .withAdvice("Check that verbena-soft is on the class path or the module path.")
                    .toException();
        }
        String names = all.stream().map(Provider::name).collect(Collectors.joining(", "));
        return Failure.of(Cause.NO_DEVICE, summary, "The providers here are: " + names + ".")
                .toException();
    }
}
