package dev.verbena.explain.crash;

import java.util.List;

/**
 * One frame of a stack trace. A part that the report does not give is empty.
 *
 * @param arguments the argument values that the debugger shows for the frame
 */
record StackFrame(String module, String function, String label, String source, List<Long> arguments) {
    String describe() {
        return source.isEmpty() ? label : label + " (" + source + ")";
    }
}
