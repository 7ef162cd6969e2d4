package dev.verbena.cli.args;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * An address as it is typed: {@code HOST}, {@code HOST:PORT}, {@code [IPV6]:PORT} or {@code :PORT}.
 *
 * @param host a name or an IP address; empty for loopback
 * @param port null if none was given
 */
public record Address(String host, @Nullable Integer port) {
    public static final int MAX_PORT = 65_535;

    private static final Pattern BRACKETED = Pattern.compile("\\[([^\\]]*:[^\\]]*)](?::(.*))?");
    private static final Pattern PLAIN = Pattern.compile("([\\w.-]*)(?::([^:]*))?");

    /** Parses an address without resolving its host name. */
    public static Address parse(String text) {
        Matcher parts = (text.startsWith("[") ? BRACKETED : PLAIN).matcher(text);
        if (!text.isEmpty() && parts.matches()) {
            String port = parts.group(2);
            return new Address(checkedHost(parts.group(1), text), port == null ? null : parsePort(port));
        }
        if (text.contains(":") && !text.startsWith("[")) {
            return new Address(checkedHost(text, text), null);
        }
        throw notAnAddress(text);
    }

    /** Refuses a host that looks like an IP address but is not one, so that a typo is not sent to a name server. */
    private static String checkedHost(String host, String text) {
        if (host.contains(":") || host.matches("[0-9.]+")) {
            if (!host.contains(":") && !host.matches("[0-9]+(\\.[0-9]+){3}")) {
                throw notAnAddress(text);
            }
            try {
                var _ = InetAddress.ofLiteral(host);
            } catch (IllegalArgumentException e) {
                throw notAnAddress(text);
            }
        }
        return host;
    }

    private static int parsePort(String port) {
        if (!port.matches("[0-9]{1,5}") || Integer.parseInt(port) > MAX_PORT) {
            throw new IllegalArgumentException("'" + port + "' is not a port: give a number up to " + MAX_PORT);
        }
        return Integer.parseInt(port);
    }

    private static IllegalArgumentException notAnAddress(String text) {
        return new IllegalArgumentException(
                "'" + text + "' is not an address: give HOST, HOST:PORT, [IPV6]:PORT or :PORT");
    }

    public int portOr(int fallback) {
        return port == null ? fallback : port;
    }

    public InetSocketAddress resolve(int defaultPort) throws RdmaException {
        InetSocketAddress address = host.isEmpty()
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), portOr(defaultPort))
                : new InetSocketAddress(host, portOr(defaultPort));
        if (address.isUnresolved()) {
            throw Failure.of(Cause.BAD_ADDRESS_CONFIG, "The host name \"" + host + "\" is unknown")
                    .withAdvice("Check its spelling, or give an IP address.")
                    .toException();
        }
        return address;
    }

    public static final class Converter implements ITypeConverter<Address> {
        @Override
        public Address convert(String text) {
            try {
                return parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    static final class HostConverter implements ITypeConverter<Address> {
        @Override
        public Address convert(String text) {
            Address address = new Converter().convert(text);
            if (address.port() != null) {
                throw new TypeConversionException("'" + text + "' has a port, but only a host goes here");
            }
            return address;
        }
    }
}
