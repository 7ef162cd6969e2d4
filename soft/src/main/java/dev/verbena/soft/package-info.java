/**
 * The providers {@code iwarp} and {@code roce}. They put a transport on the JDK's sockets, and nothing else belongs
 * here.
 */
package dev.verbena.soft;
