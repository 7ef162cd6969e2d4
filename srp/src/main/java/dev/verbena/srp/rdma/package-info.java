/** How the target and the initiator both use a queue pair: selective signalling, and how long a wait spins. */
package dev.verbena.srp.rdma;
