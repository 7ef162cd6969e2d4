package dev.verbena.acceptance.soak;

import java.io.IOException;
import java.util.SplittableRandom;

/** One connection's worth of checked work. */
interface SoakWorkload {
    void run(SplittableRandom random) throws IOException, InterruptedException, SoakFailure;

    /** From 1 to the most, with as many small as large. */
    static int anySize(SplittableRandom random, int most) {
        return 1 + random.nextInt(Math.max(1, most >> random.nextInt(16)));
    }

    static byte[] anyBytes(SplittableRandom random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
