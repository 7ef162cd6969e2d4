/**
 * The RDMAP operations: Send, Write, Read and Terminate (RFC 5040). It turns work requests into segments, and checks
 * and executes the peer's.
 */
package dev.verbena.soft.iwarp.rdmap;
