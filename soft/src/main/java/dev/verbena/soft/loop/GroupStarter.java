package dev.verbena.soft.loop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Starts all the progress groups of a network, or none. */
public final class GroupStarter {
    /** Opens the multiplexer of the group with an index. */
    public interface Opener<M> {
        M open(int index) throws IOException;
    }

    private GroupStarter() {}

    /** Opens multiplexers and starts their groups, which the caller closes. */
    public static <M extends Multiplexer> List<M> start(
            int groupCount, Opener<M> opener, Function<M, ThreadedGroup> groupOf) throws IOException {
        List<M> started = new ArrayList<>();
        try {
            for (int index = 0; index < groupCount; index++) {
                M multiplexer = opener.open(index);
                groupOf.apply(multiplexer).start();
                started.add(multiplexer);
            }
            return List.copyOf(started);
        } catch (IOException | RuntimeException | Error e) {
            started.forEach(multiplexer -> groupOf.apply(multiplexer).close());
            throw e;
        }
    }
}
