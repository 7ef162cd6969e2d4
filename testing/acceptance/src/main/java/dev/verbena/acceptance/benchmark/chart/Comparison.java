package dev.verbena.acceptance.benchmark.chart;

import java.util.List;

/**
 * A ratio that the chart shows.
 *
 * @param subject the name of our contender in the row
 * @param peer the name of the contender that it is compared with
 */
public record Comparison(String group, String label, String rowId, String subject, String peer) {
    private static final String OURS = "Verbena";
    private static final String IWARP = "Software iWARP with no CRC, beside UCX over TCP";
    private static final String ROCE = "Software RoCE, beside a UDP socket that sends one datagram a call";
    private static final String SHM = "Shared memory, beside UCX's best in shared memory";
    private static final String AGENT = "Under the agent on shared memory, beside the same program on TCP";
    private static final String BLOCKS = "A block service on iWARP, beside Netty with FileRegion";
    private static final String DISKS = "SRP on iWARP with no CRC, beside nbdkit";
    private static final String SOCKETS = "SDP on iWARP with no CRC, beside a plain Socket";

    /** The losses are here as well as the wins. */
    public static final List<Comparison> ALL = List.of(
            new Comparison(IWARP, "64 B Send, round trip", "send-latency", OURS, "UCX"),
            new Comparison(IWARP, "64 B Writes, one a doorbell", "doorbell-rate", OURS, "UCX"),
            new Comparison(IWARP, "1 MiB Writes", "write-bandwidth", OURS, "UCX"),
            new Comparison(IWARP, "1 MiB Reads", "read-bandwidth", OURS, "UCX"),
            new Comparison(ROCE, "64 B Send, round trip", "roce-latency", OURS, "bare UDP socket"),
            new Comparison(ROCE, "64 B Writes", "roce-rate", OURS, "bare UDP socket"),
            new Comparison(ROCE, "1 MiB Writes, MTU 4096", "roce-write", OURS, "bare UDP socket"),
            new Comparison(SHM, "64 B Send, round trip", "shm-latency", OURS, "UCX"),
            new Comparison(SHM, "64 B Writes", "shm-rate", OURS, "UCX"),
            new Comparison(SHM, "1 MiB Writes", "shm-write", OURS, "UCX"),
            new Comparison(SHM, "1 MiB Reads", "shm-read", OURS, "UCX"),
            new Comparison(AGENT, "Netty, round trips", "netty-latency", "Netty on shm", "Netty on TCP, epoll"),
            new Comparison(AGENT, "Netty, a stream", "netty-stream", "Netty on shm", "Netty on TCP, epoll"),
            new Comparison(AGENT, "gRPC, one call at a time", "grpc-latency", "gRPC on shm", "gRPC on TCP"),
            new Comparison(AGENT, "gRPC, 64 calls outstanding", "grpc-rate", "gRPC on shm", "gRPC on TCP"),
            new Comparison(AGENT, "Kafka takes records", "kafka-produce", "on shm", "on TCP"),
            new Comparison(AGENT, "Kafka returns records", "kafka-consume", "on shm", "on TCP"),
            new Comparison(AGENT, "Spark shuffles", "spark-shuffle", "on shm", "on TCP"),
            new Comparison(BLOCKS, "4 KiB, by futures", "blocks-futures", "iWARP", "Netty NIO, FileRegion"),
            new Comparison(BLOCKS, "1 MiB, no CRC", "blocks-large", "iWARP", "Netty NIO, FileRegion"),
            new Comparison(DISKS, "4 KiB reads, in memory", "disk-read", OURS, "nbdkit"),
            new Comparison(DISKS, "4 KiB writes, to a cached file", "file-write", OURS, "nbdkit"),
            new Comparison(SOCKETS, "64 B, round trip", "sdp-latency", "SDP", "plain Socket"),
            new Comparison(SOCKETS, "1 MiB writes", "sdp-bandwidth", "SDP", "plain Socket"));
}
