/** A SCSI command at the initiator: its CDB, its buffer memory and its result. Nothing here depends on a channel. */
package dev.verbena.srp.client.command;
