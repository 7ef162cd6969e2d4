/**
 * SCSI (SAM-5, SPC-4, SBC-3), with no knowledge of RDMA: the device server that runs commands on block devices, and the
 * status codes, sense data and LUN format that the initiator also uses.
 */
package dev.verbena.srp.scsi;
