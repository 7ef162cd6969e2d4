package dev.verbena.soft.net;

import java.io.IOException;
import java.io.Serial;

/** The route or the device refused to segment a message. It may still take the same datagrams one by one. */
public final class SegmentationException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    public SegmentationException(String message) {
        super(message);
    }
}
