package dev.verbena.nio.rules;

import static dev.verbena.nio.rules.RulesTest.at;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;

/** The rules that choose providers for socket channels. */
class RulesFuzzTest extends FuzzTarget {
    private static final List<InetSocketAddress> PROBES =
            List.of(at("10.1.2.3", 7000), at("2001:db8::7", 9092), at("0.0.0.0", 0), at("::", 65_535));

    @Override
    protected void run(Input input) {
        String text = new String(input.rest(), UTF_8);
        List<Rule> parsed;
        try {
            parsed = RuleParser.parse("rules", text);
        } catch (IllegalArgumentException e) {
            assertThat(e.getMessage()).matches("rules, line [1-9][0-9]*: [ -~]{1,500}");
            assertThat(e.getCause()).as("a mistake that the parser words").isExactlyInstanceOf(e.getClass());
            reach("refused");
            return;
        }
        Rules rules = new Rules(parsed, _ -> false);
        for (InetSocketAddress probe : PROBES) {
            List<String> bind = rules.providersForBind(probe);
            List<String> connect = rules.providersForConnect(probe);
            assertThat(bind).isNotEmpty().doesNotHaveDuplicates();
            assertThat(bind.containsAll(List.of("iwarp", "tcp"))).isFalse();
            assertThat(connect.subList(0, connect.size() - 1)).doesNotContain("tcp");
            reach("bind " + bind.getFirst());
            reach("connect " + connect.getFirst());
        }
    }

    @Override
    protected List<byte[]> seeds() {
        return Stream.of(
                        "connect 10.1.0.0/16 7000-7100 ibverbs,tcp # adapters\r\nbind * 9092 iwarp",
                        "\uFEFFbind\t[2001:db8::]/32,::ffff:10.0.0.0/104 0, 1024-* roce,shm\n",
                        "version 1\nconnect localhost 90-80 tcp,shm")
                .map(text -> text.getBytes(UTF_8))
                .toList();
    }

    @Override
    protected List<String> goals() {
        return List.of("refused", "connect ibverbs", "bind iwarp", "bind roce");
    }
}
