/**
 * The software RoCE device with the semantics of Linux's kernel verbs, for programs in other processes. The names are
 * those of {@code ib_verbs.h}, and so are the numbers of opcodes, flags and masks. The transports are those of {@code
 * roce}. Unless it says otherwise, every method needs the lock of the device's group, and every callback runs under it.
 */
package dev.verbena.soft.ib;
