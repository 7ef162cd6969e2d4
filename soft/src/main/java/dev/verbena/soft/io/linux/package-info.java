/**
 * UDP on Linux's own system calls, through the FFM API: epoll, {@code sendmmsg} with GSO, and {@code recvmmsg} with GRO.
 * It is used only if the application has granted native access.
 */
@NullMarked
package dev.verbena.soft.io.linux;

import org.jspecify.annotations.NullMarked;
