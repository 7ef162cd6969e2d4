package dev.verbena.verbs.support;

import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where Verbena's own channels and selectors come from. A JVM-wide provider that runs over RDMA must set the
 * JDK's provider here, or a software device would open its sockets through itself.
 */
public final class SelectorProviders {
    private static volatile @Nullable SelectorProvider chosen;

    private SelectorProviders() {}

    /** The provider that was set, or else the JVM's. */
    public static SelectorProvider get() {
        SelectorProvider provider = chosen;
        return provider != null ? provider : SelectorProvider.provider();
    }

    /** Sets the provider for devices that are opened from now on. Null restores the JVM's. */
    public static void set(@Nullable SelectorProvider provider) {
        chosen = provider;
    }
}
