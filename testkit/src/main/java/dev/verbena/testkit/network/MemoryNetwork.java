package dev.verbena.testkit.network;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Hosts in memory, at addresses in 240/8, which is reserved. It has real threads and real time, so that any
 * program runs on it. Its lock guards everything in flight, and no other is taken under it.
 */
public final class MemoryNetwork {
    static final int MTU = 1500;

    private static final int MAX_NODES = 254;
    private static final Map<Integer, MemoryNetwork> OPEN = new ConcurrentHashMap<>();
    private static final AtomicInteger NEXT_NUMBER = new AtomicInteger();

    final Map<InetSocketAddress, MemoryAcceptor> acceptors = new HashMap<>();
    final Map<InetSocketAddress, MemoryPort> ports = new HashMap<>();
    final Set<MemoryStream> streams = new LinkedHashSet<>();
    final Set<MemoryGroup> groups = ConcurrentHashMap.newKeySet();
    private final List<Node> nodes = new CopyOnWriteArrayList<>();
    private final long epoch = System.nanoTime();
    private final int number;
    private volatile boolean closing;

    @SuppressWarnings("this-escape") // Nothing looks for it until it has a node.
    public MemoryNetwork() {
        int free;
        do {
            free = NEXT_NUMBER.getAndIncrement() & 0xFFFF;
        } while (OPEN.putIfAbsent(free, this) != null);
        number = free;
    }

    /** The node of any open network that has the address. */
    static @Nullable Node find(InetAddress address) {
        MemoryNetwork network = OPEN.get(numberOf(address));
        return network == null ? null : network.nodeAt(address);
    }

    /**
     * Where to open a device toward the peer, or null if no network ever had its address. A closed network's stay claimed,
     * so that a thread that outlives its test does not dial them on a real network.
     */
    static @Nullable InetAddress sourceToward(InetAddress peer) {
        int number = numberOf(peer);
        if (number < 0 || number >= NEXT_NUMBER.get()) {
            return null;
        }
        MemoryNetwork network = OPEN.get(number);
        return network == null
                ? peer
                : network.nodes.stream()
                        .map(Node::address)
                        .filter(own -> !own.equals(peer))
                        .findFirst()
                        .orElse(peer);
    }

    private static int numberOf(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length == 4 && bytes[0] == (byte) 240 ? (bytes[1] & 0xFF) << 8 | (bytes[2] & 0xFF) : -1;
    }

    public synchronized Node addNode(Node.Owner owner) {
        if (nodes.size() == MAX_NODES) {
            throw new IllegalStateException("A fabric has at most " + MAX_NODES + " hosts");
        }
        String address = "240." + (number >> 8) + "." + (number & 0xFF) + "." + (nodes.size() + 1);
        nodes.add(new Node(this, InetAddress.ofLiteral(address), owner));
        return nodes.getLast();
    }

    @Nullable
    Node nodeAt(InetAddress address) {
        return nodes.stream()
                .filter(node -> node.address().equals(address))
                .findFirst()
                .orElse(null);
    }

    long now() {
        return System.nanoTime() - epoch;
    }

    /** Lets what has been sent arrive, unless a delay holds it back. A long transfer only gets a little further. */
    public void deliver() {
        groups.forEach(group -> group.run(group::work));
    }

    /** Lets what is under way arrive, unless a delay holds it back or the traffic never ends. */
    public void settle() {
        boolean busy = true;
        for (int round = 0; busy && round < 10_000; round++) {
            long before = turnsTaken();
            deliver();
            busy = turnsTaken() != before;
        }
    }

    private long turnsTaken() {
        return groups.stream().mapToLong(MemoryGroup::turns).sum();
    }

    boolean isClosing() {
        return closing;
    }

    /** From now on no device opens, and one that closes waits for no peer. */
    public void close() {
        closing = true;
        OPEN.remove(number, this);
    }
}
