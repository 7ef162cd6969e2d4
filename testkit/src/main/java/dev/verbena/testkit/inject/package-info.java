/**
 * Decorators of the provider interface that inject scheduled faults into a software device, and report to the strict-mode
 * checks. They work on any network. Start at {@link dev.verbena.testkit.inject.FaultInjector}.
 */
package dev.verbena.testkit.inject;
