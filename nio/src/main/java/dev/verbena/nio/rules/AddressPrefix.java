package dev.verbena.nio.rules;

import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The IP addresses of one family that begin with the same bits, or all addresses. */
final class AddressPrefix {
    private static final AddressPrefix ANY = new AddressPrefix(new byte[0], 0);

    /** The JDK would also take 10.1 for 10.0.0.1, and 010 for ten, where C's library reads eight. */
    private static final String OCTET = "(?:0|[1-9][0-9]{0,2})";

    private static final Pattern SYNTAX = Pattern.compile("(?<address>" + OCTET + "(?:\\." + OCTET + "){3}"
            + "|\\[?[0-9a-f]*:[0-9a-f:.]*]?)(?:/(?<length>[0-9]{1,3}))?");

    private static final int IPV4_MAPPED_BITS = 96;

    private final byte[] network;
    private final int length;

    private AddressPrefix(byte[] network, int length) {
        this.network = network;
        this.length = length;
    }

    /** Takes {@code *}, an address, or an address with a prefix length. Bits beyond the prefix are ignored. */
    static AddressPrefix parse(String text) {
        if (text.equals("*")) {
            return ANY;
        }
        Matcher parts = SYNTAX.matcher(text);
        if (!parts.matches()) {
            throw notAnAddress(text);
        }
        byte[] network;
        try {
            network = InetAddress.ofLiteral(parts.group("address")).getAddress();
        } catch (IllegalArgumentException e) {
            throw notAnAddress(text);
        }
        int bits = network.length * Byte.SIZE;
        if (parts.group("length") == null) {
            return new AddressPrefix(network, bits);
        }
        // The JDK turns ::ffff:a.b.c.d into an IPv4 address, here and in a socket's address.
        int skipped = network.length == 4 && text.contains(":") ? IPV4_MAPPED_BITS : 0;
        int length = Integer.parseInt(parts.group("length")) - skipped;
        if (length < 0 || length > bits) {
            throw new IllegalArgumentException("the prefix length of " + RuleParser.quote(text) + " must be from "
                    + skipped + " to " + (skipped + bits));
        }
        return new AddressPrefix(network, length);
    }

    private static IllegalArgumentException notAnAddress(String text) {
        return new IllegalArgumentException(RuleParser.quote(text)
                + " is not an IP address, a prefix such as 10.1.0.0/16, or *. Host names are not looked up");
    }

    /** The wildcards 0.0.0.0 and :: count as one address, since the JDK binds both families for either. */
    boolean contains(InetAddress address) {
        byte[] bytes = address.isAnyLocalAddress() ? new byte[network.length] : address.getAddress();
        return network.length == 0 || Addresses.sharePrefix(network, bytes, length);
    }
}
