package dev.verbena.acceptance.standin;

import java.util.function.LongSupplier;

/** One call of a C function, which a script may pass on to the library. */
public final class Call {
    private final LongSupplier real;
    private final long[] arguments;

    Call(long[] arguments, LongSupplier real) {
        this.arguments = arguments;
        this.real = real;
    }

    public long argument(int index) {
        return arguments[index];
    }

    public void setArgument(int index, long value) {
        arguments[index] = value;
    }

    /** Calls the library, or the script that was installed before this one. */
    public long proceed() {
        return real.getAsLong();
    }
}
