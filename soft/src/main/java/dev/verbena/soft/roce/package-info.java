/** Assembles a RoCEv2 device from the packages below, and gives each queue pair its transport. */
package dev.verbena.soft.roce;
