package dev.verbena.testkit;

import dev.verbena.testkit.inject.FaultSchedule;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs a test's body once for each step of setting up that it takes, with that step failing. */
final class StepFailureRunner {
    private static final int MOST_OF_A_KIND = 32;
    private static final int MOST_CAUSES = 16;

    private record Plan(int host, String hostName, Step step, int nth) {
        @Override
        public String toString() {
            return step + " " + nth + " on " + hostName;
        }
    }

    private StepFailureRunner() {}

    static List<String> run(FabricOptions options, Fabric.Body body) throws InterruptedException {
        List<Plan> plans = new ArrayList<>();
        attempt(options, "With no fault", fabric -> {
            body.run(fabric);
            plans.addAll(stepsTaken(fabric.hosts()));
        });
        List<String> failed = new ArrayList<>();
        for (Plan plan : plans) {
            attempt(options, "With " + plan + " failing", fabric -> {
                fabric.onHost(plan.host(), host -> host.failAt(plan.step(), plan.nth()));
                Exception ending = null;
                try {
                    body.run(fabric);
                } catch (Exception e) {
                    // The body may pass the failure on, as long as it cleans up.
                    if (!comesFromIo(e)) {
                        throw e;
                    }
                    ending = e;
                }
                if (disarm(fabric, plan)) {
                    failed.add(plan.toString());
                } else if (ending != null) {
                    throw new AssertionError("The body never took that step, yet it threw " + ending, ending);
                }
            });
        }
        return List.copyOf(failed);
    }

    private static boolean comesFromIo(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof IOException) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether the step failed. With threads, a run may take fewer steps than the first did. */
    private static boolean disarm(Fabric fabric, Plan plan) {
        if (plan.host() >= fabric.hosts().size()) {
            return false;
        }
        FaultSchedule faults = fabric.hosts().get(plan.host()).faults();
        faults.cancel(plan.step().internal);
        return faults.timesTaken(plan.step().internal) >= plan.nth();
    }

    private static List<Plan> stepsTaken(List<Host> hosts) {
        List<Plan> plans = new ArrayList<>();
        for (Step step : Step.values()) {
            for (int index = 0; index < hosts.size(); index++) {
                Host host = hosts.get(index);
                for (int nth = 1; nth <= Math.min(host.faults().timesTaken(step.internal), MOST_OF_A_KIND); nth++) {
                    plans.add(new Plan(index, host.name(), step, nth));
                }
            }
        }
        return plans;
    }

    private static void attempt(FabricOptions options, String circumstance, Fabric.Body body)
            throws InterruptedException {
        try (Fabric fabric = Fabric.open(options)) {
            body.run(fabric);
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception | AssertionError e) {
            throw new AssertionError(circumstance + ": " + (e instanceof AssertionError ? e.getMessage() : e), e);
        }
    }
}
