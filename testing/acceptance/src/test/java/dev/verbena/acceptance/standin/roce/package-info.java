/** The cases that need a RoCE device underneath. {@code StandInTest} runs them under {@code verbena run}. */
package dev.verbena.acceptance.standin.roce;
