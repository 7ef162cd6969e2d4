/** The unreliable datagram transport. */
package dev.verbena.soft.roce.ud;
