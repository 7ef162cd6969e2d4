package dev.verbena.uverbs.verbs;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_FLAG_EXTENDED;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_DEVICE;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_QUERY_DEVICE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.CmdHdr;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCompChannel;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.DeallocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCmdHdr;
import dev.verbena.uverbs.abi.IbUserVerbs.ExQueryDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.ExQueryDeviceResp;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryDeviceResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.Mminfo;
import dev.verbena.uverbs.abi.RdmaUserRxe.QueueBuf;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.linux.ProcessMemory;
import dev.verbena.uverbs.verbs.ring.RingFile;
import dev.verbena.verbs.DeviceOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class UverbsFileTest {
    private IbDevice device;
    private EventLoop loop;
    private UverbsDevice uverbs;
    private TestProgram program;

    @BeforeEach
    void open() throws Exception {
        // An address of its own keeps it clear of other users of RoCE's one UDP port.
        byte[] address = ByteBuffer.allocate(4)
                .putInt(0x7F01_0001 + 2 * ThreadLocalRandom.current().nextInt(1 << 22))
                .array();
        device = IbDevice.open(InetAddress.getByAddress(address), DeviceOptions.defaults());
        device.group().lock();
        loop = new EventLoop();
        uverbs = new UverbsDevice(device, loop);
        program = new TestProgram(uverbs).withContext();
    }

    @AfterEach
    void closingTheFileFreesEverything() {
        try {
            program.close();
            loop.serveReady();
            assertThat(uverbs.objectsInUse()).isZero();
        } finally {
            device.group().unlock();
            device.close();
            loop.close();
        }
    }

    private static void assertFails(int errno, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        ErrnoException.class,
                        e -> assertThat(e.errno()).as(e.getMessage()).isEqualTo(errno));
    }

    @Test
    void aFileTakesGetContextFirstAndOnlyOnce() throws Exception {
        try (TestProgram fresh = new TestProgram(uverbs)) {
            assertFails(Errno.EINVAL, fresh::allocPd);
            fresh.withContext();
            assertFails(Errno.EINVAL, fresh::withContext);
        }
    }

    @Test
    void aCommandThatIsShortOrHasNoPlaceForItsResponseMakesNothing() {
        MemorySegment whole = TestProgram.legacy(IB_USER_VERBS_CMD_ALLOC_PD, AllocPd.STRUCT.size());
        assertFails(Errno.EINVAL, () -> program.write(whole.asSlice(0, 4)));
        assertFails(Errno.EINVAL, () -> program.write(whole.asSlice(0, 12)));
        assertFails(Errno.ENOSPC, () -> program.write(TestProgram.legacy(IB_USER_VERBS_CMD_ALLOC_PD, 4)));
        whole.set(JAVA_LONG, CmdHdr.STRUCT.size(), RingFile.BYTES);
        assertFails(Errno.EFAULT, () -> program.write(whole));
        CmdHdr.OUT_WORDS.set(whole, 0);
        assertFails(Errno.ENOSPC, () -> program.write(whole));

        assertThat(uverbs.objectsInUse()).as("only the context").isEqualTo(1);
    }

    @Test
    void anOlderLibraryGetsOnlyAsMuchOfAnExtendedResponseAsItHasRoomFor() throws Exception {
        int room = ExQueryDeviceResp.RESPONSE_LENGTH.offset() + Integer.BYTES;
        MemorySegment command = TestProgram.legacy(
                IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
                ExCmdHdr.STRUCT.size() + ExQueryDevice.STRUCT.size());
        CmdHdr.IN_WORDS.set(command, 1);
        CmdHdr.OUT_WORDS.set(command, room / Long.BYTES);
        program.response().fill((byte) 7);

        program.write(command);

        assertThat(ExQueryDeviceResp.RESPONSE_LENGTH.get(program.response())).isEqualTo(room);
        assertThat(program.response().asSlice(room).toArray(JAVA_BYTE)).containsOnly(7);
    }

    @Test
    void aHandleMeansNothingInAnotherContextOrOnceItIsDestroyed() throws Exception {
        int pd = program.allocPd();
        Consumer<MemorySegment> naming = request -> DeallocPd.PD_HANDLE.set(request, pd);
        try (TestProgram other = new TestProgram(uverbs).withContext()) {
            assertFails(Errno.EINVAL, () -> other.create(IB_USER_VERBS_CMD_DEALLOC_PD, DeallocPd.STRUCT, naming));
        }
        program.create(IB_USER_VERBS_CMD_DEALLOC_PD, DeallocPd.STRUCT, naming);
        assertFails(Errno.EINVAL, () -> program.create(IB_USER_VERBS_CMD_DEALLOC_PD, DeallocPd.STRUCT, naming));
    }

    @Test
    void exactlyAsManyQueuePairsCanBeMadeAsTheDeviceReports() throws Exception {
        program.create(IB_USER_VERBS_CMD_QUERY_DEVICE, QueryDevice.STRUCT, _ -> {});
        int most = QueryDeviceResp.MAX_QP.getInt(program.response());
        int longest = QueryDeviceResp.MAX_QP_WR.getInt(program.response());
        int widest = QueryDeviceResp.MAX_SGE.getInt(program.response());
        program.allocPd();
        program.createCq(1);

        assertFails(Errno.EINVAL, () -> program.createQp(longest + 1, 1));
        assertFails(Errno.EINVAL, () -> program.createQp(1, widest + 1));
        program.createQp(longest, widest);
        for (int count = 1; count < most; count++) {
            program.createQp(1, 1);
        }
        assertFails(Errno.ENOMEM, () -> program.createQp(1, 1));
    }

    @Test
    void theLargestQueuesRunOutOfRoomBeforeWeDo() throws Exception {
        program.allocPd();
        program.createCq(1);

        assertFails(Errno.ENOMEM, () -> {
            while (true) {
                program.createQp(Limits.MAX_WR, Limits.MAX_SGE);
            }
        });
    }

    @Test
    void aDestroyedRingGivesBackItsPagesAndItsPlace() throws Exception {
        for (int round = 0; round < 2 * RingFile.BYTES / (Limits.MAX_CQE * 64L); round++) {
            int cq = program.createCq(Limits.MAX_CQE);
            long offset = Mminfo.OFFSET.get(program.response(), CreateCqResp.STRUCT.size());
            assertThat(indexMaskAt(offset)).isEqualTo(Limits.MAX_CQE);

            program.create(
                    IB_USER_VERBS_CMD_DESTROY_CQ, DestroyCq.STRUCT, request -> DestroyCq.CQ_HANDLE.set(request, cq));

            assertThat(indexMaskAt(offset))
                    .as("what a hole in the file reads as")
                    .isZero();
        }
    }

    private long indexMaskAt(long offset) {
        MemorySegment header = Arena.ofAuto().allocate(QueueBuf.STRUCT.size());
        assertThat(new ProcessMemory(program.memfd()).read(offset, header, 0, QueueBuf.STRUCT.size()))
                .isTrue();
        return QueueBuf.INDEX_MASK.get(header);
    }

    @Test
    void aCompletionChannelEndsWhenItsDescriptorIsClosed() throws Exception {
        program.create(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, CreateCompChannel.STRUCT, _ -> {});
        loop.serveReady();
        assertThat(uverbs.objectsInUse()).isEqualTo(2);

        program.closeChannels();
        loop.serveReady();

        assertThat(uverbs.objectsInUse()).isEqualTo(1);
    }
}
