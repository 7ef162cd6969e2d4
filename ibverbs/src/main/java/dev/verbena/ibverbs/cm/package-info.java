/**
 * Connection set-up through librdmacm: finding the device for an address, listening, connecting, accepting, rejecting
 * and disconnecting.
 */
package dev.verbena.ibverbs.cm;
