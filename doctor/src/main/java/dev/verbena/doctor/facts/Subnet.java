package dev.verbena.doctor.facts;

import dev.verbena.verbs.support.Addresses;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.Objects;

/** An IPv4 subnet that an interface is attached to. */
public record Subnet(String address, int prefixLength, String interfaceName) {
    public Subnet {
        Objects.requireNonNull(Inet4Address.ofLiteral(address));
        if (prefixLength < 1 || prefixLength > 32) {
            throw new IllegalArgumentException("A prefix length must be from 1 to 32");
        }
    }

    public boolean contains(InetAddress other) {
        return Addresses.sharePrefix(Inet4Address.ofLiteral(address).getAddress(), other.getAddress(), prefixLength);
    }

    /** Whether other hosts can be in it, which is not so for a route to one host or for 169.254.0.0/16. */
    public boolean isOfPeers() {
        return prefixLength < 32 && !address.startsWith("169.254.");
    }

    /** Such as {@code 192.0.2.0/24}. */
    public String prefix() {
        return address + "/" + prefixLength;
    }
}
