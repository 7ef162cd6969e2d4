/** The files that the shim shows a program in place of the host's RDMA entries in {@code /sys} and {@code /dev}. */
package dev.verbena.uverbs.sysfs;
