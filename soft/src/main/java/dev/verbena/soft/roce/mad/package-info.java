/** Management datagrams above the port: agents, requests and their retransmission. */
package dev.verbena.soft.roce.mad;
