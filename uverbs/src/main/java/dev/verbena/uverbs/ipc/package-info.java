/**
 * The server's side of the shim's protocol. It turns a program's open, write and last close of a device file into calls
 * on a {@link dev.verbena.uverbs.ipc.DeviceFile}, and knows no command. Everything here, and in the files, runs under the
 * lock of the device's one progress group.
 */
package dev.verbena.uverbs.ipc;
