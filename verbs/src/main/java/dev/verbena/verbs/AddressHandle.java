package dev.verbena.verbs;

import dev.verbena.verbs.spi.AddressVectorHandle;

/**
 * The path to a remote port, for sending datagrams. Keep it open until the Sends that name it complete.
 * C name: {@code ibv_ah}.
 */
public final class AddressHandle implements AutoCloseable {
    final AddressVectorHandle handle;
    final Lifetime lifetime;
    final ProtectionDomain domain;
    private final PortAddress address;

    AddressHandle(ProtectionDomain domain, PortAddress address) throws RdmaException {
        this.domain = domain;
        this.address = address;
        handle = domain.handle.createRoute(address);
        lifetime = new Lifetime(Lifetime.Kind.ADDRESS_HANDLE, handle::close, domain.lifetime);
    }

    public PortAddress address() {
        return address;
    }

    @Override
    public void close() {
        lifetime.close();
    }
}
