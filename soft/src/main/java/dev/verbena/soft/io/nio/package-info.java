/**
 * The network on the JDK's channels and selectors. Every one of them comes from the {@code SelectorProvider} that is
 * passed in.
 */
package dev.verbena.soft.io.nio;
