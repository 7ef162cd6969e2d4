package dev.verbena.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jsoup.nodes.DataNode;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;

/** One HTML file with no scripts and no links out. It is built as a tree, so text can only ever be text. */
public final class HtmlPage {
    private final Document document = Document.createShell("");

    /** Begins with a heading. The style sheet is a resource beside its owner, and adds to that of every page. */
    public HtmlPage(String title, Class<?> owner, String styleSheet) throws IOException {
        document.outputSettings().prettyPrint(false);
        document.prependChild(new DocumentType("html", "", ""));
        document.child(0).attr("lang", "en");
        Element head = document.head();
        head.appendElement("meta").attr("charset", "utf-8");
        head.appendElement("meta").attr("name", "viewport").attr("content", "width=device-width, initial-scale=1");
        head.appendElement("meta")
                .attr("http-equiv", "Content-Security-Policy")
                .attr("content", "default-src 'none'; style-src 'unsafe-inline'");
        head.appendElement("style")
                .appendChild(new DataNode(read(HtmlPage.class, "page.css") + read(owner, styleSheet)));
        document.title(title);
        body().appendElement("h1").text(title);
    }

    private static String read(Class<?> owner, String resource) throws IOException {
        try (InputStream in = requireNonNull(owner.getResourceAsStream(resource))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /**
     * Whether a page would overwrite a file that is not HTML, as when {@code --html a.log b.log} is meant as a flag and
     * two logs.
     */
    public static boolean wouldDestroy(Path file) throws IOException {
        return Files.isRegularFile(file)
                && Files.size(file) > 0
                && !file.toString().toLowerCase(Locale.ROOT).matches(".*\\.html?");
    }

    public Element body() {
        return document.body();
    }

    public void write(Path file) throws IOException {
        byte[] html = document.outerHtml().getBytes(UTF_8);
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            out.write(html);
        } catch (IOException e) {
            throw new IOException("Cannot write " + e.getMessage(), e);
        }
    }
}
