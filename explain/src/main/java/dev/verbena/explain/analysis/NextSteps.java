package dev.verbena.explain.analysis;

import dev.verbena.explain.codes.FaultCodes;
import dev.verbena.verbs.Cause;
import java.util.List;

/** Suggests what to check for each cause, with the commands to run. */
final class NextSteps {
    private NextSteps() {}

    static List<String> of(Cause cause, FaultCodes codes) {
        String peer = codes.peer() == null ? "the peer" : codes.peer();
        // A name from a log goes into a command only if a shell would take it as one word.
        String device = codes.device() != null && codes.device().matches("\\w+(?::\\d)?")
                ? codes.device().replaceFirst(":\\d", "")
                : "DEVICE";
        String theirLog = "Explain the log of " + peer + " for the same time, with its 'dmesg -T': ";
        return switch (cause) {
            case PEER_UNREACHABLE ->
                List.of(
                        theirLog + "if its process died first, that is the fault.",
                        "Test the path alone: 'ib_write_bw -d " + device
                                + " -x GID_INDEX' on one host, and the same with its address on the other.",
                        "If it fails only under load, compare the MTU and flow control at both ends and the switch, and watch 'rdma statistic show'.");
            case NO_RECEIVE_POSTED ->
                List.of(
                        cause.advice(),
                        "On the receiver, watch out_of_buffer in 'rdma statistic show'. With rnr_retry 7, a sender waits for ever.");
            case BAD_LOCAL_BUFFER ->
                List.of(
                        "Check each buffer's address, length and lkey against its region, and that it stays registered until its completion.",
                        "In kernel code, check that each address comes from ib_dma_map_single or another dma_map call.",
                        "Look for blocked DMA: 'dmesg | grep -E \"DMAR|AMD-Vi\"'. For GPU memory, check ACS too: 'lspci -vvv | grep ACSCtl'.");
            case BAD_REMOTE_BUFFER ->
                List.of(
                        "Compare the rkey, address and length that were used with what the memory's owner registered, and check its remote access flags.",
                        "Check that the owner did not deregister or invalidate the region, or exit, while requests were in flight.");
            case MALFORMED_WORK_REQUEST ->
                List.of(
                        "Print the failing request: its opcode, flags, number of buffers and inline length. Compare them with the queue pair's limits and 'ibv_devinfo -v'.",
                        "Check that no more requests are outstanding than the send queue holds, and that two threads do not post unlocked.");
            case PEER_FAILED -> List.of(theirLog + "the fault is there.");
            case FLUSHED_ONLY ->
                List.of(
                        "Explain the log from before these lines, with 'dmesg -T': the first completion that is not a flush, or an asynchronous event, is the fault.",
                        theirLog + "a peer that disconnects or dies also causes flushes.");
            case MEMLOCK_LIMIT ->
                List.of(
                        "Check the limit of the process itself: 'grep locked /proc/PID/limits'.",
                        "Raise it where the process starts: 'ulimit -l unlimited', LimitMEMLOCK=infinity for systemd and slurmd, '--ulimit memlock=-1' for Docker.");
            case RESOURCE_LIMIT ->
                List.of(
                        "Compare what is in use, 'rdma resource show', with the limits in 'ibv_devinfo -v', and look for objects that are never freed.");
            case BAD_ADDRESS_CONFIG ->
                List.of(
                        "List the GIDs on both hosts with 'ibv_devinfo -v | grep GID', and choose entries of the same RoCE version and IP family.",
                        "Check that 'ip route get PEER' leaves by an interface that 'rdma link' lists, and that 'ping -I INTERFACE PEER' is answered.");
            case CONNECTION_REJECTED ->
                List.of(
                        "On the listening host, check the address and the port: 'rdma resource show cm_id'.",
                        "If it listens, read its log: it knows why it said no.");
            case LINK_DOWN ->
                List.of(
                        "Check the port with 'rdma link' and 'ibstat', then the cable and the switch's log for that time.");
            case DEVICE_FAULT ->
                List.of(
                        "Check 'dmesg -T' for PCI errors and overheating, and compare the firmware in 'ibv_devinfo' with the vendor's latest.");
            case NO_DEVICE ->
                List.of(
                        "Compare 'rdma link' with 'ibv_devices', or run 'verbena devices'. A container needs /dev/infiniband.");
            default -> List.of(cause.advice());
        };
    }
}
