package dev.verbena.verbs.spi;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.lang.invoke.MethodHandles;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Opens a device on a provider that no service loader knows, such as a simulated one. */
public abstract class DeviceOpener {
    private static volatile @Nullable DeviceOpener installed;

    /** Called once, by {@link Device}, whose constructor is not public. */
    public static void install(DeviceOpener opener) {
        installed = opener;
    }

    public static Device open(Provider provider, InetAddress address, DeviceOptions options) throws RdmaException {
        try {
            MethodHandles.lookup().ensureInitialized(Device.class);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
        return requireNonNull(installed).openOn(provider, address, options);
    }

    protected abstract Device openOn(Provider provider, InetAddress address, DeviceOptions options)
            throws RdmaException;
}
