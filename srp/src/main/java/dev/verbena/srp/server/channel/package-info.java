/** A logged-in RDMA channel at the target: its thread and lock, its session, task management, and closing it. */
package dev.verbena.srp.server.channel;
