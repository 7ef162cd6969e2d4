package dev.verbena.acceptance.interop;

import java.net.InetAddress;

/** The addresses at the two ends of one of the lab's links, in one version of IP. */
public enum Link {
    ROCE_IPV4("tap0", "198.18.0."),
    ROCE_IPV6("tap0", "fd00::"),
    IWARP_IPV4("tap1", "198.18.1."),
    IWARP_IPV6("tap1", "fd00:1::");

    private final String tap;
    private final String prefix;

    Link(String tap, String prefix) {
        this.tap = tap;
        this.prefix = prefix;
    }

    public String tap() {
        return tap;
    }

    public InetAddress host() {
        return InetAddress.ofLiteral(prefix + 1);
    }

    public InetAddress guest() {
        return InetAddress.ofLiteral(prefix + 2);
    }
}
