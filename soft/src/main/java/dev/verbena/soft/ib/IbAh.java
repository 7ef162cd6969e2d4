package dev.verbena.soft.ib;

import dev.verbena.soft.roce.wire.AddressVector;

/** An address handle. */
public final class IbAh {
    private final IbPd pd;
    private final IbAhAttr attr;
    private final AddressVector route;
    private boolean destroyed;

    IbAh(IbPd pd, IbAhAttr attr, AddressVector route) {
        this.pd = pd;
        this.attr = attr;
        this.route = route;
    }

    public IbAhAttr attr() {
        return attr;
    }

    /** Requests that the device has already taken are still sent. */
    public void destroy() {
        if (!destroyed) {
            destroyed = true;
            pd.release();
        }
    }

    boolean isUsableIn(IbPd domain) {
        return !destroyed && pd.equals(domain);
    }

    AddressVector route() {
        return route;
    }
}
