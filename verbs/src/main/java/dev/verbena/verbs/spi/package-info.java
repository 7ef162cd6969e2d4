/**
 * The provider interface: one small handle for each kind of resource, and the work requests and completions that cross
 * it. It is exported only to Verbena's own modules.
 */
package dev.verbena.verbs.spi;
