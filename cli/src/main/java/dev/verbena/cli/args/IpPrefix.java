package dev.verbena.cli.args;

import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A range of addresses, typed as {@code 192.0.2.0/24}, {@code fd00::/8} or one address alone. */
public record IpPrefix(InetAddress address, int prefixBits) {
    private static final Pattern CIDR =
            Pattern.compile("\\[?([0-9]+(?:\\.[0-9]+){3}|[0-9a-fA-F.]*:[0-9a-fA-F:.]*)]?(?:/([0-9]{1,3}))?");

    /** Does not resolve host names, since who may log in should not depend on a name server. */
    public static IpPrefix parse(String text) {
        Matcher parts = CIDR.matcher(text.strip());
        try {
            if (parts.matches()) {
                InetAddress address = InetAddress.ofLiteral(parts.group(1));
                int bits = 8 * address.getAddress().length;
                int prefixBits = parts.group(2) == null ? bits : Integer.parseInt(parts.group(2));
                if (prefixBits <= bits) {
                    return new IpPrefix(address, prefixBits);
                }
            }
        } catch (IllegalArgumentException e) {
            // This is reported below, like any other malformed range.
        }
        throw new TypeConversionException(
                "'" + text + "' is not a network: give one such as 192.0.2.0/24, fd00::/8 or 192.0.2.7");
    }

    public boolean contains(InetAddress candidate) {
        return Addresses.sharePrefix(address.getAddress(), candidate.getAddress(), prefixBits);
    }

    public static final class Converter implements ITypeConverter<IpPrefix> {
        @Override
        public IpPrefix convert(String text) {
            return parse(text);
        }
    }
}
