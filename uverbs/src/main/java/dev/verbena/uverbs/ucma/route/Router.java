package dev.verbena.uverbs.ucma.route;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.verbs.support.Addresses;
import java.net.Inet6Address;
import java.net.InetAddress;

/**
 * Maps the addresses that programs use to devices. A run's device has one address, but stands for every address of the host.
 * So a call to 127.0.0.1 goes to whichever device has the port.
 */
public final class Router {
    private final InetAddress device;
    private final Host host;

    public Router(InetAddress device, Host host) {
        this.device = device;
        this.host = host;
    }

    public InetAddress device() {
        return device;
    }

    public boolean isLocal(InetAddress address) {
        return address.isLoopbackAddress() || address.equals(device) || host.hasAddress(address);
    }

    /** The source address of an ID that is bound to the wildcard, or the reason why the destination cannot be reached. */
    public InetAddress sourceFor(InetAddress destination) throws ErrnoException {
        if (isLocal(destination)) {
            return destination;
        }
        String unreachable = Addresses.format(destination) + " cannot be reached, because ";
        if (destination.isMulticastAddress()) {
            throw new ErrnoException(Errno.EOPNOTSUPP, unreachable + "the device has no multicast.");
        }
        if (device.isLoopbackAddress()) {
            throw new ErrnoException(
                    Errno.ENETUNREACH,
                    unreachable + "the device is on loopback. Give it an address of this host with --bind.");
        }
        if (!IpAddresses.haveOneFamily(destination, device)) {
            throw new ErrnoException(
                    Errno.ENETUNREACH,
                    unreachable + "the device's address, " + Addresses.format(device)
                            + ", is of the other IP version.");
        }
        return device;
    }

    /**
     * The device that is to get a call. One that the destination names outright comes first, then this run, then another run,
     * and then any device at 127.0.0.1 or ::1. If none is found, this run rejects the call at once.
     *
     * @param boundHere whether an ID of this run would take the call
     */
    public InetAddress deviceFor(InetAddress destination, long serviceId, boolean boundHere) {
        if (destination.equals(device)) {
            return device;
        }
        if (!isLocal(destination)) {
            return destination.isLinkLocalAddress() && device instanceof Inet6Address own
                    ? IpAddresses.of(destination.getAddress(), own.getScopeId())
                    : destination;
        }
        boolean isLocalhost = destination.equals(IpAddresses.loopbackLike(destination));
        if (!isLocalhost && isOtherDevice(destination)) {
            return destination;
        }
        if (boundHere) {
            return device;
        }
        return host.findRunWith(serviceId)
                .orElseGet(() -> isLocalhost && isOtherDevice(destination) ? destination : device);
    }

    private boolean isOtherDevice(InetAddress address) {
        return IpAddresses.haveOneFamily(address, device) && host.hasDeviceAt(address);
    }
}
