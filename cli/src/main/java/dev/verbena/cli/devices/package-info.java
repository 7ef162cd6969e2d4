/** Formats providers, devices and ports as text and JSON, for {@code verbena devices}. */
package dev.verbena.cli.devices;
