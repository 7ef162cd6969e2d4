/**
 * Data and error cases between two devices in two processes, one of them in the lab's guest. The cases use the API
 * alone, so a test class needs only to name a link and the provider at each end.
 */
package dev.verbena.acceptance.wire;
