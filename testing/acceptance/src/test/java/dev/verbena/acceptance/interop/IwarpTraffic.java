package dev.verbena.acceptance.interop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What tshark makes of the iWARP in a capture. It reads the long form, since no field says whether a CRC was good.
 *
 * @param revisions the MPA revision of each start-up frame
 * @param crcRequests how many start-up frames ask for CRCs
 * @param complaints the lines that tell of a bad CRC, a malformed packet or any other error
 */
record IwarpTraffic(
        List<Integer> revisions, int crcRequests, List<Frame> frames, int goodCrcs, List<String> complaints) {
    static final int WRITE = 0;
    static final int READ_REQUEST = 1;
    static final int READ_RESPONSE = 2;
    static final int SEND = 3;
    static final int TERMINATE = 7;
    private static final int TAGGED_HEADER_BYTES = 14;

    /** An FPDU, with the length of its ULPDU. */
    record Frame(int opcode, int length) {}

    static IwarpTraffic in(Recording capture) throws IOException, InterruptedException {
        List<Integer> revisions = new ArrayList<>();
        List<Frame> frames = new ArrayList<>();
        List<String> complaints = new ArrayList<>();
        int crcRequests = 0;
        int goodCrcs = 0;
        int length = 0;
        for (String line : capture.tshark("-Y", "tcp", "-O", "iwarp_mpa,iwarp_ddp_rdmap,_ws.malformed")
                .lines()
                .map(String::strip)
                .toList()) {
            if (line.startsWith("Revision: ")) {
                revisions.add(Integer.parseInt(line.split(" ", -1)[1]));
            } else if (line.endsWith("CRC flag: True")) {
                crcRequests++;
            } else if (line.startsWith("ULPDU length: ")) {
                length = Integer.parseInt(line.split(" ", -1)[2]);
            } else if (line.contains("= OpCode: ")) {
                frames.add(new Frame(Integer.decode(line.replaceAll(".*\\((.*)\\)", "$1")), length));
            } else if (line.endsWith("(Good CRC32)")) {
                goodCrcs++;
            } else if (line.contains("Bad CRC32")
                    || line.contains("Malformed")
                    || line.contains("Expert Info (Error")) {
                complaints.add(line);
            }
        }
        return new IwarpTraffic(revisions, crcRequests, frames, goodCrcs, complaints);
    }

    long count(int opcode) {
        return frames.stream().filter(frame -> frame.opcode == opcode).count();
    }

    /** The payload of all Writes, or of all Read Responses. */
    long taggedBytes(int opcode) {
        return frames.stream()
                .filter(frame -> frame.opcode == opcode)
                .mapToLong(frame -> frame.length - TAGGED_HEADER_BYTES)
                .sum();
    }
}
