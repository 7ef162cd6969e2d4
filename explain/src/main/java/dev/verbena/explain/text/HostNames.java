package dev.verbena.explain.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds and normalises the host names that programs put before their messages. */
public final class HostNames {
    /**
     * Matches NCCL's "host:pid:tid [gpu]", the "[host:pid]" of UCX and Open MPI, and pdsh's "host:" before a dmesg
     * timestamp.
     */
    private static final Pattern PREFIX = Pattern.compile(
            "(?<![\\w.-])([\\w.-]++):\\d++:\\d++ \\[\\d|\\[([A-Za-z][\\w.-]*+):\\d++ ?[:\\]]|^([A-Za-z][\\w.-]*+): \\[ ?\\d+\\.");

    private static final Pattern PORT = Pattern.compile("(?<=\\.\\d{1,3}|\\]):\\d+$");

    private HostNames() {}

    /**
     * Returns the host in a message's prefix, or an empty string. It takes the last one, because a flattened log has
     * many in one line.
     */
    static String inPrefix(String prefix) {
        String host = "";
        for (Matcher match = PREFIX.matcher(prefix); match.find(); ) {
            host = match.group(match.group(1) != null ? 1 : match.group(2) != null ? 2 : 3);
        }
        return host.contains("_") || host.endsWith(".c") || host.endsWith(".cc") || host.endsWith(".cpp")
                ? ""
                : shortName(host);
    }

    /** Removes the port and the domain, so that different programs' names for one host are equal. */
    public static String shortName(String host) {
        String name = host.indexOf(':') < 0 ? host : PORT.matcher(host).replaceFirst("");
        int dot = name.indexOf('.');
        return dot > 0 && Character.isLetter(name.charAt(0)) && name.indexOf(':') < 0 ? name.substring(0, dot) : name;
    }
}
