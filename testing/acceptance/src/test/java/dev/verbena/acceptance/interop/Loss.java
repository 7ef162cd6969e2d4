package dev.verbena.acceptance.interop;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Drops a share of RoCE's packets, each way, on the lab's link until it is closed. */
public final class Loss implements AutoCloseable {
    private static final String TABLE = "netdev roce_loss";
    private static final Pattern COUNTER = Pattern.compile("counter packets (\\d+)");

    private final Lab lab;

    public Loss(Lab lab, int percent) throws IOException, InterruptedException {
        this(lab, "numgen random mod 100 < " + percent);
    }

    /** Drops the first packet with this opcode, and every second one after it. */
    static Loss ofEveryOther(Lab lab, int opcode) throws IOException, InterruptedException {
        return new Loss(lab, "@th,64,8 " + opcode + " numgen inc mod 2 == 0");
    }

    private Loss(Lab lab, String match) throws IOException, InterruptedException {
        this.lab = lab;
        String chains = Stream.of("ingress", "egress")
                .map(hook -> ("chain on_%s { type filter hook %1$s device %s priority 0;"
                                + " udp dport 4791 %s counter drop; };")
                        .formatted(hook, Link.ROCE_IPV4.tap(), match))
                .collect(Collectors.joining(" "));
        // A run that was killed may have left its table.
        lab.host("nft", "add table %1$s; delete table %1$s; table %1$s { %2$s }".formatted(TABLE, chains))
                .awaitSuccess();
    }

    /** The packets dropped so far on the way in, and on the way out. */
    public List<Long> dropped() throws IOException, InterruptedException {
        return COUNTER.matcher(lab.host("nft", "list table " + TABLE).awaitSuccess())
                .results()
                .map(counter -> Long.valueOf(counter.group(1)))
                .toList();
    }

    @Override
    public void close() throws IOException {
        try {
            lab.host("nft", "delete table " + TABLE).awaitSuccess();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
