/** One RDMA channel of the initiator: its verbs resources, tags, credits and grants. It lasts for one login. */
package dev.verbena.srp.client.channel;
