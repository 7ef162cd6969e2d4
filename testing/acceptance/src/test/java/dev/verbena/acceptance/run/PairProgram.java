package dev.verbena.acceptance.run;

import java.io.IOException;

/** The C programs that are built on {@code pair.h}. Each plays one named scenario, between a "client" and a "server" process. */
enum PairProgram {
    BUGS("bugs"),
    FAULTS("faults"),
    BAD_INPUT("bad_input");

    private final String name;

    PairProgram(String name) {
        this.name = name;
    }

    /** Compiles the program, and returns the command that plays the scenario. */
    String build(NativeRun run, String scenario) throws IOException, InterruptedException {
        run.copy("pair.h");
        run.compile(name, "-libverbs -lrdmacm");
        return "./" + name + " " + scenario;
    }

    /** The program is the run's command itself, with no shell between. */
    Outcome play(NativeRun run, String scenario, String... options) throws IOException, InterruptedException {
        return run.run("exec " + build(run, scenario), options);
    }
}
