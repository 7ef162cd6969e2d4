/** Helpers for using a queue pair that the target and the initiator share. Wire formats do not belong here. */
package dev.verbena.srp.rdma;
