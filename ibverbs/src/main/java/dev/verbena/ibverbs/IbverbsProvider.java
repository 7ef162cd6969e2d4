package dev.verbena.ibverbs;

import dev.verbena.ibverbs.cm.BoundDevice;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.support.Addresses;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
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
        if (address.isLoopbackAddress()
                || !Files.isDirectory(Path.of("/sys/class/infiniband_verbs"))
                || whyUnavailable().isPresent()) {
            return false;
        }
        try {
            var _ = BoundDevice.of(address);
            return true;
        } catch (ErrnoException e) {
            return false;
        }
    }

    /** Why the libraries cannot be used at all, as a sentence. */
    static Optional<String> whyUnavailable() {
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
        return Stream.of(NativeLibrary.IBVERBS, NativeLibrary.RDMACM)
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
        if (options.mtu().isPresent()) {
            throw new UnsupportedOperationException(
                    "A path MTU is for software RoCE: an adapter takes it from its port");
        }
        String summary = "Opening an adapter at " + Addresses.format(address) + " failed";
        Optional<String> unavailable = whyUnavailable();
        if (unavailable.isPresent()) {
            throw Failure.of(Cause.NO_DEVICE, summary, unavailable.get()).toException();
        }
        try {
            return IbvDevice.open(address, BoundDevice.of(address), options, events);
        } catch (ErrnoException e) {
            Cause cause = e.cause(Cause.NO_DEVICE);
            throw (cause == Cause.NO_DEVICE
                            ? Failure.of(
                                    cause,
                                    summary,
                                    "No RDMA device that this process can use has that address.",
                                    e.fact())
                            : e.failure(summary, cause))
                    .toException();
        }
    }
}
