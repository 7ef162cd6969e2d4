package dev.verbena.acceptance.soak;

import dev.verbena.acceptance.gauges.Gauges;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;

/** The number of this JVM's reachable objects of each class, as {@code jcmd GC.class_histogram} prints it. */
record ClassHistogram(String text) {
    static ClassHistogram take() {
        try {
            return new ClassHistogram(Gauges.diagnosticCommand("gcClassHistogram"));
        } catch (JMException e) {
            throw new IllegalStateException("This JVM gives no class histogram", e);
        }
    }

    /** The class must exist, or one that had been renamed would seem to have no instances. */
    long instances(String className) {
        if (ClassLoader.getSystemResource(className.replace('.', '/') + ".class") == null) {
            throw new IllegalArgumentException("There is no class " + className);
        }
        Matcher row = Pattern.compile("(\\d+) +\\d+ +" + Pattern.quote(className) + "\\s")
                .matcher(text);
        return row.find() ? Long.parseLong(row.group(1)) : 0;
    }
}
