package dev.verbena.explain.input;

import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.parser.Parser;
import org.jsoup.select.NodeVisitor;

/** Extracts the text of an HTML mail or page. Each line keeps the number that it has in the HTML source. */
public final class HtmlTextExtractor implements NodeVisitor {
    /** A document is parsed in parts of this size, to limit the memory that its tree takes. */
    private static final int PART_BYTES = 1 << 18;

    private static final Pattern MARKUP =
            Pattern.compile("(?i)<!doctype html|<(?:html|body|pre|div|p)(?:>|\\s+[\\w:]+=)|<br ?/?>");

    private final LineSink sink;
    private final StringBuilder line = new StringBuilder();
    private boolean blank = true;
    private long linesBefore;
    private long number;

    private HtmlTextExtractor(LineSink sink) {
        this.sink = sink;
    }

    /**
     * Whether the file is HTML. A log that only quotes a page, or Markdown with a tag or two, is read as plain text.
     */
    public static boolean isHtml(String head) {
        Matcher markup = MARKUP.matcher(head);
        if (head.indexOf('<') < 0 || head.contains("```") || !markup.find()) {
            return false;
        }
        boolean opensWithATag = head.substring(0, markup.start() + 1)
                .replace("\u00ef\u00bb\u00bf", "")
                .strip()
                .startsWith("<");
        return opensWithATag || markup.results().count() >= 3;
    }

    public static void read(LogInput log, LineSink sink) throws IOException {
        HtmlTextExtractor text = new HtmlTextExtractor(sink);
        byte[] buffer = new byte[PART_BYTES];
        int kept = 0;
        int length;
        do {
            length = kept + log.fill(buffer, kept);
            int end = length < PART_BYTES ? length : endOfPart(buffer);
            text.parse(LineSplitter.decode(buffer, end));
            kept = length - end;
            System.arraycopy(buffer, end, buffer, 0, kept);
        } while (length == PART_BYTES);
        sink.gap();
    }

    private static int endOfPart(byte[] buffer) {
        for (int i = buffer.length - 1; i > buffer.length / 2; i--) {
            if (buffer[i] == '<' || buffer[i - 1] == '\n') {
                return i;
            }
        }
        return buffer.length;
    }

    private void parse(String part) {
        Jsoup.parse(part, Parser.htmlParser().setTrackPosition(true)).traverse(this);
        endLine();
        linesBefore += part.chars().filter(c -> c == '\n').count();
    }

    @Override
    public void head(Node node, int depth) {
        if (node instanceof TextNode text) {
            List<String> pieces = List.of(text.getWholeText().split("\n", -1));
            // The line number is counted back from the node's end, because the parser drops a line feed right after
            // <pre>.
            long first = linesBefore + text.sourceRange().end().lineNumber() - (pieces.size() - 1);
            for (int i = 0; i < pieces.size(); i++) {
                if (i > 0) {
                    endLine();
                }
                if (blank) {
                    number = Math.max(number, first + i);
                }
                line.append(pieces.get(i));
                blank &= pieces.get(i).isBlank();
            }
        } else {
            tail(node, depth);
        }
    }

    @Override
    public void tail(Node node, int depth) {
        if (node instanceof Element element && (element.isBlock() || element.nameIs("br"))) {
            endLine();
        }
    }

    private void endLine() {
        if (!blank) {
            sink.accept(new RawLine(number, line.toString()));
        }
        line.setLength(0);
        blank = true;
    }
}
