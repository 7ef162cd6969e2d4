package dev.verbena.soft.ib;

/** An address handle. */
public final class IbAh {
    IbAh() {}
    public IbAhAttr attr() { throw IbDevice.todo(); }
    public void destroy() { throw IbDevice.todo(); }
}
