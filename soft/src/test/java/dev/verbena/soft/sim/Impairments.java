package dev.verbena.soft.sim;

import java.time.Duration;

/**
 * What the network does to datagrams. The chances are for each one, from 0 to 1.
 *
 * @param reordering the chance of being held back while later ones pass
 * @param corruption the chance of a few flipped bits, which the UDP checksum mostly catches
 */
public record Impairments(double loss, double duplication, double reordering, double corruption, Duration delay) {
    public static final Impairments NONE = new Impairments(0, 0, 0, 0, Duration.ofNanos(10_000));

    public static Impairments losing(double loss) {
        return new Impairments(loss, 0, 0, 0, NONE.delay);
    }
}
