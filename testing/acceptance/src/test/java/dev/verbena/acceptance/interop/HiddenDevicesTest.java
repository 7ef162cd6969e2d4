package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** {@code verbena run} on a host whose kernel has RDMA devices, and lists them over netlink. */
@Interop
class HiddenDevicesTest {
    @Test
    void aCommandSeesOnlyTheRunsDevice(Lab lab) throws Exception {
        // The guest's rxe holds UDP port 4791 in the first network namespace. Its devices show in every one.
        String script = "unshare --net sh -ec 'ip link set lo up; ibv_devices; echo under run; %s'"
                .formatted(lab.verbenaScript("run -- ibv_devinfo -v"));

        String[] output = lab.guest(script).awaitSuccess().split("under run", -1);

        assertThat(output[0]).contains("rxe0", "siw0");
        assertThat(output[1]).containsOnlyOnce("hca_id").contains("rxe0", "::ffff:127.");
    }
}
