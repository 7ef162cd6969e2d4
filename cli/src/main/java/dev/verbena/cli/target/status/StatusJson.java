package dev.verbena.cli.target.status;

import dev.verbena.cli.output.Json;
import dev.verbena.cli.target.disk.ServedDisk;
import dev.verbena.cli.target.disk.ServedDisks;
import dev.verbena.cli.target.listen.ListenAddresses;
import dev.verbena.srp.server.ReservationStatus;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetStatus;
import dev.verbena.verbs.support.Addresses;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A running target's status, as docs/target.md describes it. It waits neither for a disk nor for a reload. */
public final class StatusJson {
    private StatusJson() {}

    public static ObjectNode of(
            SrpTarget target,
            ServedDisks disks,
            List<ListenAddresses.State> addresses,
            Optional<ReloadResult> lastReload) {
        TargetStatus status = target.status();
        ObjectNode root = Json.object().put("pid", ProcessHandle.current().pid());
        ArrayNode targets = root.putArray("targets");
        addresses.forEach(each -> targets.addObject()
                .put("address", Addresses.format(each.address()))
                .put("add_target", each.line())
                .put("error", each.problem()));
        ArrayNode logins = root.putArray("logins");
        status.logins().forEach(login -> describe(login, logins.addObject()));
        ArrayNode luns = root.putArray("luns");
        status.luns().forEach(lun -> describe(lun, disks.find(lun.number()), luns.addObject()));
        ArrayNode removing = root.putArray("removing");
        disks.beingRemoved()
                .forEach(disk -> removing.addObject()
                        .put("lun", disk.lun().number())
                        .put("path", disk.lun().path()));
        target.counters().forEach(root.putObject("counters")::put);
        root.putNull("last_reload");
        lastReload.ifPresent(reload -> root.putObject("last_reload")
                .put("time", format(reload.time()))
                .put("applied", reload.error() == null)
                .put("error", reload.error()));
        return root;
    }

    private static void describe(TargetStatus.Login login, ObjectNode json) {
        json.put("address", Addresses.format(login.address()))
                .put("initiator_port", login.initiatorPort())
                .put("target", Addresses.format(login.targetAddress()))
                .put("relative_target_port", login.relativeTargetPort())
                .put("channels", login.channels())
                .put("since", format(login.since()));
        login.luns().forEach(json.putArray("luns")::add);
    }

    private static void describe(TargetStatus.Lun lun, Optional<ServedDisk> disk, ObjectNode json) {
        json.put("lun", lun.number())
                .put("path", disk.map(each -> each.lun().path()).orElse(null))
                .put("serial", lun.serial())
                .put("size", lun.size())
                .put("block_size", lun.blockSize())
                .put("read_only", lun.isReadOnly())
                .put(
                        "write_through",
                        disk.filter(each -> each.device().isWriteThrough()).isPresent())
                .put("stalled", lun.isStalled())
                .put("reads", lun.reads())
                .put("bytes_read", lun.bytesRead())
                .put("writes", lun.writes())
                .put("bytes_written", lun.bytesWritten())
                .put("errors", lun.errors());
        describe(lun.reservations(), json.putObject("reservations"));
    }

    /** A key is text, since many readers of JSON round a number of 64 bits. */
    private static void describe(ReservationStatus reservations, ObjectNode json) {
        json.put("type", reservations.type().orElse(null)).put("aptpl", reservations.survivesRestart());
        ArrayNode registrants = json.putArray("registrants");
        reservations
                .registrants()
                .forEach(each -> registrants
                        .addObject()
                        .put("key", "0x" + Long.toHexString(each.key()))
                        .put("holder", each.isHolder())
                        .put("initiator_port", each.initiatorPort())
                        .put("address", each.address().map(Addresses::format).orElse(null))
                        .put("relative_target_port", each.relativeTargetPort()));
    }

    private static String format(Instant time) {
        return time.truncatedTo(ChronoUnit.MILLIS).toString();
    }
}
