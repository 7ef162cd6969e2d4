/**
 * The commands of {@code /dev/infiniband/uverbs0}, with the driver data of rxe. They check what a program wrote, turn its
 * handles into the device's objects, and enforce the device's limits. Everything here needs the lock of the device's group.
 */
package dev.verbena.uverbs.verbs;
