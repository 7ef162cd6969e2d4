package dev.verbena.acceptance.interop;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Packets in a file, for tshark to read. */
public interface Recording {
    /** What tshark prints for them with these options. */
    String tshark(String... options) throws IOException, InterruptedException;

    static Recording in(Lab lab, Path file) {
        return options -> {
            List<String> words = new ArrayList<>(List.of("tshark", "-n", "-r", file.toString()));
            // A port may happen to be another protocol's, and a payload may look like one that runs over RDMA.
            words.addAll(List.of("-o", "tcp.try_heuristic_first:TRUE", "-o", "tcp.reassemble_out_of_order:TRUE"));
            words.addAll(List.of("--disable-protocol", "rpcordma", "--disable-protocol", "smb_direct"));
            words.addAll(List.of(options));
            return lab.host(words.toArray(String[]::new)).awaitSuccess().replaceFirst("^Running as user.*\n", "");
        };
    }
}
