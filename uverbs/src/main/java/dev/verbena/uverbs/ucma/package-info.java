/**
 * Linux's {@code /dev/infiniband/rdma_cm}: its commands and events, and the RDMA CM's IDs and port spaces. Everything here
 * needs the lock of the device's group.
 */
package dev.verbena.uverbs.ucma;
