package dev.verbena.acceptance.interop;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/** A login of the guest's {@code ib_srp}, and the disk that it found. */
final class LinuxInitiator implements AutoCloseable {
    private static final String FIO = "fio --name=check --filename=$DISK --direct=1 --ioengine=libaio --rw=randwrite"
            + " --verify=crc32c --verify_fatal=1 --verify_state_save=0 ";

    private final Lab lab;
    private final String variables;

    /** {@code line} is what {@code add_target} takes. */
    LinuxInitiator(Lab lab, Link link, String line) throws IOException, InterruptedException {
        this.lab = lab;
        String device = link.tap().equals("tap0") ? "rxe0" : "siw0";
        variables = lab.guest("""
                        set -e
                        echo -n %s >/sys/class/infiniband_srp/srp-%s-1/add_target
                        until [ -b /dev/sda ] && [ -e /sys/block/sda/device/scsi_generic ]; do sleep 0.1; done
                        cd -P /sys/block/sda/device
                        echo "DISK=/dev/sda SG=/dev/$(ls scsi_generic) HOST=$(cd -P ../.. && echo $PWD/scsi_host/*)"
                        """.formatted(line, device)).awaitSuccess().strip();
    }

    /** Runs a script that may use {@code $DISK}, {@code $SG} and {@code $HOST}, the SCSI host's folder in sysfs. */
    String run(String script) throws IOException, InterruptedException {
        return start(script).awaitSuccess();
    }

    Command start(String script) throws IOException {
        return start(script, Lab.DEADLINE);
    }

    Command start(String script, Duration lifetime) throws IOException {
        return lab.guest("set -e; " + variables + "; test -b $DISK; " + script, lifetime);
    }

    /** Writes at random, reads back and verifies. */
    Command fio(String options) throws IOException {
        return start(FIO + options);
    }

    @Override
    public void close() throws IOException {
        try {
            lab.guest("""
                            umount /run/disk 2>/dev/null
                            echo 1 | tee /sys/class/srp_remote_ports/*/delete
                            while ls /sys/class/srp_remote_ports/* &>/dev/null || [ -e /dev/sda ]; do sleep 0.1; done
                            """).awaitSuccess();
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }
}
