package dev.verbena.explain.input;

import java.io.IOException;
import java.util.Map;

/**
 * Rejects a file that is empty or not text, and says how to get text from it. The file's head is passed as one
 * character per byte.
 */
final class BinaryFileCheck {
    private static final String DUMP = "a Windows crash dump. Open it in WinDbg, run '!analyze -v', and explain the"
            + " text that it prints: kd -z MEMORY.DMP -c \"!analyze -v; q\" -logo crash.txt";
    private static final String CAPTURE = "a packet capture. Open it in Wireshark";
    private static final String VMCORE =
            "a program or a core dump. For a kernel's vmcore, explain what 'vmcore-dmesg' or 'crash' prints";
    private static final Map<String, String> SIGNATURES = Map.ofEntries(
            Map.entry("PAGEDU", DUMP),
            Map.entry("MDMP\u0093", DUMP),
            Map.entry("ElfFile\0", "a Windows event log. Get its text with 'wevtutil qe FILE /lf:true /f:text'"),
            Map.entry("LPKSHHRH", "a systemd journal. Get its text with 'journalctl --file FILE'"),
            Map.entry("\u007fELF", VMCORE),
            Map.entry("KDUMP   ", VMCORE),
            Map.entry("\u00fd7zXZ", "packed with xz. Pipe it through xzcat"),
            Map.entry("(\u00b5/\u00fd", "packed with zstd. Pipe it through zstdcat"),
            Map.entry("BZh91AY", "packed with bzip2. Pipe it through bzcat"),
            Map.entry("\u001f\u008b", "packed with gzip twice. Pipe it through zcat"),
            Map.entry("PK\u0003\u0004", "a zip archive. Unpack it first"),
            Map.entry("%PDF-", "a PDF. Get its text with pdftotext"),
            Map.entry("\u00d4\u00c3\u00b2\u00a1", CAPTURE),
            Map.entry("\n\r\r\n", CAPTURE));

    private BinaryFileCheck() {}

    static void checkSignature(String name, String head) throws IOException {
        for (Map.Entry<String, String> signature : SIGNATURES.entrySet()) {
            if (head.startsWith(signature.getKey())) {
                throw new IOException(name + " is not text but " + signature.getValue());
            }
        }
        if (head.startsWith("ustar", 257)) {
            throw new IOException(name + " is not text but a tar archive. Unpack it first");
        }
    }

    static void checkContent(String name, String head, boolean isWhole) throws IOException {
        if (isWhole && head.replace("\u00ef\u00bb\u00bf", "").isBlank()) {
            throw new IOException(name + " is empty");
        }
        // A crash leaves runs of zeros in a text log, so a run counts as one byte.
        String bytes = head.indexOf(0) < 0 ? head : head.replaceAll("\0+", "\0");
        long controls = bytes.chars()
                .filter(c -> c < 7 || (c > '\r' && c < ' ' && c != 0x1b))
                .count();
        if (controls * 20 > bytes.length()) {
            throw new IOException(name + " is binary data, not the text of a log");
        }
    }
}
