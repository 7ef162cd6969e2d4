/** The cases that need siw, or events that only Linux makes. {@code KernelCasesTest} runs them as root in the guest. */
package dev.verbena.acceptance.standin.kernel;
