package dev.verbena.ibverbs;

import dev.verbena.ibverbs.cm.BoundDevice;
import dev.verbena.ibverbs.device.IbvContext;
import dev.verbena.ibverbs.device.PortAttributes;
import dev.verbena.ibverbs.device.PortChoice;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.survey.AddressWarnings;
import dev.verbena.ibverbs.survey.Warnings;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.host.read.HostView;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.support.Addresses;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Real adapters, and the kernel's software devices, through libibverbs and librdmacm. */
public final class IbverbsProvider implements Provider {
    static final String NAME = "ibverbs";

    /** For the service loader. */
    public IbverbsProvider() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public int rank() {
        return 10;
    }

    @Override
    public boolean serves(InetAddress address) {
        // These checks come before any native call, so that a host with no adapter sees no warning about native access.
        return !address.isLoopbackAddress()
                && Files.isDirectory(Path.of("/sys/class/infiniband_verbs"))
                && whyUnavailable(true).isEmpty()
                && errorOfBinding(address).isEmpty();
    }

    @Override
    public Optional<String> whyNotAt(InetAddress address) {
        return whyUnavailable(true).or(() -> errorOfBinding(address).map(IbverbsProvider::noDeviceAtAddress));
    }

    private static Optional<ErrnoException> errorOfBinding(InetAddress address) {
        try {
            var _ = BoundDevice.of(address);
            return Optional.empty();
        } catch (ErrnoException e) {
            return Optional.of(e);
        }
    }

    private static String noDeviceAtAddress(ErrnoException error) {
        return Stream.concat(
                        Stream.of("No RDMA device that this process can use has that address.", error.fact()),
                        AddressWarnings.reasons(HostView.ofThisProcess()).stream())
                .collect(Collectors.joining(" "));
    }

    /** Why the libraries cannot be used at all, as a sentence. */
    static Optional<String> whyUnavailable(boolean needsCm) {
        if (!System.getProperty("os.name", "").equals("Linux") || ValueLayout.ADDRESS.byteSize() != Long.BYTES) {
            return Optional.of("Adapters are supported only on 64-bit Linux.");
        }
        Module module = IbverbsProvider.class.getModule();
        try {
            // The first restricted call is made here, since a static initializer that throws cannot run again.
            var _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException e) {
            return Optional.of("The JVM denies native access: run it with --enable-native-access="
                    + (module.isNamed() ? module.getName() : "ALL-UNNAMED") + ".");
        }
        return (needsCm ? Stream.of(NativeLibrary.IBVERBS, NativeLibrary.RDMACM) : Stream.of(NativeLibrary.IBVERBS))
                .filter(library -> !library.isLoaded())
                .map(library -> library.name()
                        + " cannot be loaded: install rdma-core (on Debian, librdmacm1 and ibverbs-providers).")
                .findFirst();
    }

    @Override
    public Report report() {
        return ProviderReport.report();
    }

    @Override
    public DeviceHandle open(InetAddress address, DeviceOptions options, EventSink events) throws RdmaException {
        String summary = "Opening an adapter at " + Addresses.format(address) + " failed";
        checkCanOpen(summary, options, true);
        try {
            PortChoice choice = BoundDevice.of(address);
            return IbvDevice.open(IbvContext.open(choice.deviceName()), choice, options, events);
        } catch (ErrnoException e) {
            Cause cause = e.cause(Cause.NO_DEVICE);
            throw (cause == Cause.NO_DEVICE
                            ? Failure.of(cause, summary, noDeviceAtAddress(e))
                            : e.failure(summary, cause))
                    .toException();
        }
    }

    @Override
    public DeviceHandle open(String name, int port, int gidIndex, DeviceOptions options, EventSink events)
            throws RdmaException {
        String summary = "Opening port " + port + " of " + name + " failed";
        checkCanOpen(summary, options, false);
        try {
            List<String> names = IbvContext.deviceNames();
            if (!names.contains(name)) {
                String others = names.isEmpty()
                        ? "libibverbs lists no device."
                        : "libibverbs lists only " + String.join(", ", names) + ".";
                throw Failure.of(Cause.NO_DEVICE, summary, others).toException();
            }
            IbvContext context = IbvContext.open(name);
            try {
                checkCanOpenByName(summary, context, port);
            } catch (ErrnoException | RdmaException e) {
                context.close();
                throw e;
            }
            return IbvDevice.open(context, new PortChoice.ByName(name, port, gidIndex), options, events);
        } catch (ErrnoException e) {
            throw e.failure(summary, Cause.NO_DEVICE).toException();
        }
    }

    private static void checkCanOpen(String summary, DeviceOptions options, boolean needsCm) throws RdmaException {
        if (options.mtu().isPresent()) {
            throw new UnsupportedOperationException(
                    "A path MTU is for software RoCE: an adapter takes it from its port");
        }
        Optional<String> unavailable = whyUnavailable(needsCm);
        if (unavailable.isPresent()) {
            throw Failure.of(Cause.NO_DEVICE, summary, unavailable.get()).toException();
        }
    }

    private static void checkCanOpenByName(String summary, IbvContext context, int port)
            throws ErrnoException, RdmaException {
        if (!context.hasKnownTransport()) {
            throw Failure.of(Cause.UNSUPPORTED, summary, Warnings.unknownTransport(context.name()))
                    .toException();
        }
        List<PortAttributes> ports = context.queryPorts();
        if (port > ports.size()) {
            throw Failure.of(Cause.NO_DEVICE, summary, "Its ports are numbered from 1 to " + ports.size() + ".")
                    .toException();
        }
        if (ports.get(port - 1).transport() == Transport.IWARP) {
            throw Failure.of(
                            Cause.UNSUPPORTED,
                            summary,
                            "iWARP connects only through the RDMA CM, which needs an IP address.")
                    .withAdvice("Check the address of the device's interface, and open it with Device.at.")
                    .toException();
        }
    }
}
