package dev.verbena.uverbs.fault;

import dev.verbena.verbs.Status;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values of {@code --fault}, parsed. */
public final class FaultPlan {
    /** The port is down between these times, which count from the start of the run. With no end, it stays down. */
    record Outage(Duration start, @Nullable Duration end) {
        boolean endsBefore(Outage other) {
            return end != null && end.compareTo(other.start) < 0;
        }
    }

    private static final String NUMBER = "([0-9]{1,9}(?:\\.[0-9]{1,9})?)";
    private static final Duration MAX_DELAY = Duration.ofSeconds(10);

    private final Map<Integer, Status> sends = new TreeMap<>();
    private final Set<Integer> registrations = new TreeSet<>();
    private final List<Outage> outages = new ArrayList<>();
    private @Nullable Double loss;
    private @Nullable Duration delay;

    private FaultPlan() {}

    /** A bad value gets an {@link IllegalArgumentException}, whose message quotes it for the user. */
    public static FaultPlan parse(List<String> specs) {
        FaultPlan plan = new FaultPlan();
        for (String spec : specs) {
            try {
                plan.add(spec);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        "Invalid value for option '--fault': '" + spec + "' " + e.getMessage(), e);
            }
        }
        return plan;
    }

    private void add(String spec) {
        String[] parts = spec.split("=", 2);
        String value = parts.length == 2 ? parts[1] : "";
        switch (parts[0]) {
            case "loss" -> setLoss(value);
            case "delay" -> setDelay(value);
            case "send" -> addSend(value);
            case "register" -> registrations.add(ordinal(value, "register=3"));
            case "port-down" -> addOutage(value);
            default ->
                throw new IllegalArgumentException("is not a fault: give delay=5ms, send=100:RETRY_EXC_ERR,"
                        + " register=3, port-down=2s..5s or loss=2%");
        }
    }

    private void setLoss(String value) {
        require(loss == null, "is the second loss: give only one");
        String problem = "needs a percentage of at most 100, as in loss=2%";
        loss = Double.parseDouble(match(NUMBER + "%", value, problem).group(1)) / 100;
        require(loss <= 1, problem);
    }

    private void setDelay(String value) {
        require(delay == null, "is the second delay: give only one");
        delay = time(value, "delay=5ms");
        require(delay.compareTo(MAX_DELAY) <= 0, "is longer than the limit of " + MAX_DELAY.toSeconds() + "s");
    }

    private void addSend(String value) {
        String example = "send=100:RETRY_EXC_ERR";
        Matcher parts = match("([^:]*):(.+)", value, "needs a request's number and a status, as in " + example);
        int nth = ordinal(parts.group(1), example);
        require(sends.put(nth, errorStatus(parts.group(2))) == null, "is the second fault for request " + nth);
    }

    private static Status errorStatus(String text) {
        String name = text.toUpperCase(Locale.ROOT).replaceFirst("^IBV_WC_", "");
        return Arrays.stream(Status.values())
                .filter(status -> status != Status.SUCCESS)
                .filter(status -> status.name().equals(name) || name.equals(Integer.toString(status.code())))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "needs an error of enum ibv_wc_status, such as RETRY_EXC_ERR, REM_ACCESS_ERR or LOC_PROT_ERR"));
    }

    private void addOutage(String value) {
        String example = "port-down=2s..5s";
        Matcher times = match("(.+?)\\.\\.(.*)", value, "needs a start and an end, as in " + example + ", or 2s..");
        Duration start = time(times.group(1), example);
        Duration end = times.group(2).isEmpty() ? null : time(times.group(2), example);
        require(end == null || end.compareTo(start) > 0, "must end after it starts");
        Outage added = new Outage(start, end);
        require(
                outages.stream().allMatch(other -> other.endsBefore(added) || added.endsBefore(other)),
                "overlaps another port-down");
        outages.add(added);
    }

    private static int ordinal(String text, String example) {
        String problem = "needs a number from 1 to 999999999, as in " + example;
        return Integer.parseInt(match("[1-9][0-9]{0,8}", text, problem).group());
    }

    private static Duration time(String text, String example) {
        Matcher time = match(NUMBER + "(us|ms|s)", text, "needs a time in us, ms or s, as in " + example);
        int digits = switch (time.group(2)) {
            case "us" -> 3;
            case "ms" -> 6;
            default -> 9;
        };
        return Duration.ofNanos(
                new BigDecimal(time.group(1)).movePointRight(digits).longValue());
    }

    private static Matcher match(String pattern, String text, String problem) {
        Matcher matcher = Pattern.compile(pattern).matcher(text);
        require(matcher.matches(), problem);
        return matcher;
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }

    /** The probability that a packet is lost. */
    double loss() {
        return loss == null ? 0 : loss;
    }

    Duration delay() {
        return delay == null ? Duration.ZERO : delay;
    }

    /** The status of each request that is to fail, by its number among those of all the run's send queues. */
    Map<Integer, Status> sends() {
        return sends;
    }

    Set<Integer> registrations() {
        return registrations;
    }

    List<Outage> outages() {
        return outages;
    }
}
