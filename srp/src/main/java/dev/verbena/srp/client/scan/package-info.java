/** The SCSI commands that list a target's LUNs and identify each disk. */
package dev.verbena.srp.client.scan;
