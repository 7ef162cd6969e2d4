/** What {@code verbena run} uses: a server that gives the processes of one command an RDMA device. */
package dev.verbena.uverbs;
