package dev.verbena.uverbs.fuzz;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.ipc.Caller;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.ProcessMemory;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.verbs.ring.RingFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes to device files as the shim does. A memfd stands for its memory, whose addresses are the file's offsets. */
final class FakeProcess implements AutoCloseable {
    static final long RESPONSE = 0x1000;
    static final int RESPONSE_BYTES = 512;

    private final RingFile memory = new RingFile(0);
    private final Caller caller = new Caller(0, new ProcessMemory(memory.descriptor()));

    /** Its open descriptors, whose numbers are their indexes here. */
    private final List<Integer> descriptors = new ArrayList<>();

    private final Map<Integer, DeviceFile> files = new HashMap<>();

    FakeProcess() throws ErrnoException {}

    MemorySegment memory() {
        return memory.memory();
    }

    MemorySegment response() {
        return memory().asSlice(RESPONSE, RESPONSE_BYTES);
    }

    /** Takes over a descriptor that refers to the file, and returns its number in this process. */
    int addFile(int descriptor, DeviceFile file) {
        files.put(descriptor, file);
        descriptors.add(descriptor);
        return descriptors.size() - 1;
    }

    /** Returns whether the command succeeded. */
    boolean write(int number, byte[] command) {
        MemorySegment aligned = Arena.ofAuto().allocate(command.length, Long.BYTES);
        FakeCall call = new FakeCall(aligned.copyFrom(MemorySegment.ofArray(command)), descriptors.get(number));
        try {
            requireNonNull(files.get(call.descriptor)).write(call);
            call.onSuccess.run();
            return true;
        } catch (ErrnoException e) {
            assertThat(e.errno()).as(e.getMessage()).isBetween(1, 4095);
            return false;
        } finally {
            call.toClose.forEach(Syscall::close);
        }
    }

    private static int duplicate(int descriptor) {
        int dupfdCloexec = 1030;
        return Syscall.FCNTL.call(descriptor, dupfdCloexec, 0, 0);
    }

    @Override
    public void close() {
        descriptors.stream().map(files::get).filter(Objects::nonNull).forEach(DeviceFile::close);
        descriptors.forEach(Syscall::close);
        memory.close();
    }

    int addUverbs(DeviceFile.Uverbs file) {
        return addFile(duplicate(file.memfd()), file);
    }

    private final class FakeCall implements Call {
        private final MemorySegment command;
        private final int descriptor;
        private final List<Integer> toClose = new ArrayList<>();
        private Runnable onSuccess = () -> {};
        private int named = -1;

        FakeCall(MemorySegment command, int descriptor) {
            this.command = command;
            this.descriptor = descriptor;
        }

        @Override
        public MemorySegment command() {
            return command;
        }

        @Override
        public Caller caller() {
            return caller;
        }

        @Override
        public int descriptor() {
            return descriptor;
        }

        @Override
        public int takeNamedDescriptor(int number) throws ErrnoException {
            if (number < 0 || number >= descriptors.size()) {
                throw new ErrnoException(Errno.EBADF, "The process has no such descriptor");
            }
            named = descriptors.get(number);
            return duplicate(named);
        }

        @Override
        public @Nullable DeviceFile fileOf(int copy) {
            return files.get(named);
        }

        @Override
        public void returnDescriptor(int returned, long address) {
            onSuccess = () -> {
                MemorySegment number = Arena.ofAuto().allocateFrom(JAVA_INT, descriptors.size());
                descriptors.add(duplicate(returned));
                var _ = caller.memory().write(address, number, 0, Integer.BYTES);
            };
        }

        @Override
        public void closeAfterReply(int ours) {
            toClose.add(ours);
        }
    }
}
