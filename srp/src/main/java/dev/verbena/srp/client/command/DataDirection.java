package dev.verbena.srp.client.command;

/** Which buffer a command has: none, data-in (from the target) or data-out (to the target). */
public enum DataDirection {
    NONE,
    IN,
    OUT
}
