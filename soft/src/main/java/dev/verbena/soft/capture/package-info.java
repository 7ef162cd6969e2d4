/** Writes a device's traffic to a pcap file, with the IP, UDP and TCP headers that sockets hide. */
package dev.verbena.soft.capture;
