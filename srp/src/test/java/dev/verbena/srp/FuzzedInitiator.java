package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.Input;
import dev.verbena.fuzzing.RawQueuePair;
import dev.verbena.fuzzing.WatchedMemory;
import dev.verbena.srp.wire.LoginRequest;
import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.ServiceAddress;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One channel to a target, whose units are mostly right. */
final class FuzzedInitiator implements AutoCloseable {
    static final int DISK_BYTES = 64 << 10;

    private static final int TABLES = DISK_BYTES;
    private static final int TABLE_BYTES = 64;
    private static final int MOST_UNITS = 100;
    private static final int ORDERED = 2;
    private static final List<String> OTHER_CDBS =
            List.of("00", "12000000ff", "35", "a00000000000000001", "42000000000000001800", "410000000000000008");

    private final Input input;
    private final Consumer<String> reached;
    private final RawQueuePair end;
    private final MemoryRegion memory;
    private final WatchedMemory watched;
    private boolean connected;
    private int tag;

    FuzzedInitiator(Device device, Input input, Consumer<String> reached) throws RdmaException {
        this.input = input;
        this.reached = reached;
        end = new RawQueuePair(device, 512);
        memory = end.queuePair()
                .domain()
                .allocate(TABLES + (MOST_UNITS + 1) * TABLE_BYTES, Access.REMOTE_READ, Access.REMOTE_WRITE);
        memory.memory().fill((byte) 7);
        watched = new WatchedMemory(memory.memory());
        watched.open("tables", TABLES, memory.length() - TABLES);
    }

    void logIn(InetSocketAddress address, long service) throws InterruptedException {
        DeviceInfo info = end.queuePair().domain().device().info();
        boolean original = info.has(Capability.SERVICE_IDS) && input.flip();
        byte[] login = input.spoil(new LoginRequest(
                        1,
                        input.near(8260),
                        6,
                        input.below(2) | (input.rarely() ? 0 : 0x80),
                        input.nearInt(68),
                        new PortId(0, input.below(3)),
                        PortId.ANY)
                .encode(original ? LoginRequest.Form.ORIGINAL : LoginRequest.Form.RDMA_CM));
        login = Arrays.copyOf(login, (int)
                Math.min(login.length, info.limit(original ? Limit.SERVICE_DATA_BYTES : Limit.CONNECT_DATA_BYTES)));
        try {
            if (original) {
                end.queuePair()
                        .connect(new ServiceAddress(address.getAddress(), service), login, RawQueuePair.DEADLINE);
            } else {
                end.queuePair().connect(address, login, RawQueuePair.DEADLINE);
            }
            connected = true;
        } catch (RdmaException e) {
            assertThat(e).as("a login is accepted or rejected").isInstanceOf(RejectedException.class);
        }
    }

    boolean hasEnded() {
        return !connected || end.hasEnded();
    }

    void command() throws Exception {
        if (tag >= MOST_UNITS) {
            return;
        }
        int oddities = input.oddities();
        int blocks = input.size(DISK_BYTES / 512);
        int length = 512 * blocks;
        int kind = input.below(5);
        boolean out = kind == 1 || kind == 2;
        byte[] cdb = out ? RawInitiator.write(input.nearInt(0), blocks) : RawInitiator.read(input.nearInt(0), blocks);
        if (kind == 4) {
            cdb = HexFormat.of().parseHex(input.oneOf(OTHER_CDBS));
            out = cdb[0] == 0x41 || cdb[0] == 0x42;
            length = cdb[0] == 0x42 ? 24 : 512;
        }
        int format = 1 + input.below(out && length <= 8192 ? 3 : 2);
        ByteBuffer unit = RawInitiator.command(
                input.near(++tag), input.nearInt(input.below(2)), cdb, out ? format << 4 : format, 9000);
        unit.put(29, (byte) input.below(3));
        int offset = input.size(DISK_BYTES - length);
        switch (format) {
            case 1 -> describe(unit, offset, length);
            case 2 -> describeIndirectly(unit, out, offset, length);
            default -> unit.putInt(input.nearInt(length)).position(68 + length);
        }
        byte[] spoilt = spoil(unit);
        if (input.oddities() > oddities) {
            openAll();
        } else if (!out) {
            watched.open(tag, offset, length);
        }
        send(spoilt);
    }

    /** What a spoilt unit offers, only the target can say. */
    private void openAll() {
        watched.open("all", 0, TABLES);
    }

    private void describe(ByteBuffer into, int offset, int length) {
        into.putLong(input.near(memory.remote().address() + offset))
                .putInt(input.nearInt(memory.remote().key()))
                .putInt(input.nearInt(length));
    }

    private void describeIndirectly(ByteBuffer unit, boolean out, int offset, int length) {
        int pieces = 1 + input.below(4);
        int table = TABLES + tag * TABLE_BYTES;
        ByteBuffer descriptors = ByteBuffer.wrap(new byte[16 * pieces]);
        for (int done = 0, left = pieces; left > 0; left--) {
            int piece = left == 1 ? length - done : input.size(length - done);
            describe(descriptors, offset + done, piece);
            done += piece;
        }
        memory.memory().asSlice(table).copyFrom(MemorySegment.ofBuffer(descriptors.flip()));
        int carried = pieces - input.below(pieces + 1);
        describe(unit, table, 16 * pieces);
        unit.put(out ? 6 : 7, (byte) carried).putInt(input.nearInt(length)).put(descriptors.limit(16 * carried));
    }

    void manage() throws Exception {
        if (tag < MOST_UNITS) {
            int oddities = input.oddities();
            long managedTag = (long) tag - input.below(4);
            byte[] unit =
                    spoil(RawInitiator.management(++tag, input.nearInt(input.below(2)), 1 << input.below(5), managedTag)
                            .position(48));
            if (input.oddities() > oddities) {
                openAll();
            }
            send(unit);
        }
    }

    private byte[] spoil(ByteBuffer unit) {
        return input.spoil(written(unit));
    }

    private static byte[] written(ByteBuffer unit) {
        byte[] bytes = new byte[unit.position()];
        unit.get(0, bytes);
        return bytes;
    }

    private void send(byte[] unit) throws Exception {
        if (!hasEnded()) {
            end.send(unit);
        }
    }

    /** An ORDERED command waits for all before it, so the target answers it only if none of them hangs. */
    void awaitAnswers() throws Exception {
        if (!connected) {
            return;
        }
        long last = 0x5EA1_0000_0000L + ++tag;
        send(written(RawInitiator.testUnitReady(last, 0).put(29, (byte) ORDERED)));
        for (Optional<ByteBuffer> unit = end.receive(); unit.isPresent(); unit = end.receive()) {
            assertThat(unit.get().get(0)).as("the opcode of a response").isEqualTo((byte) 0xC1);
            reached.accept("response " + unit.get().get(19));
            if (unit.get().getLong(8) == last) {
                break;
            }
        }
        watched.check();
    }

    @Override
    public void close() {
        end.close();
    }
}
