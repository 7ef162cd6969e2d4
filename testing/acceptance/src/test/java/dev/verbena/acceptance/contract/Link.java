package dev.verbena.acceptance.contract;

import dev.verbena.verbs.Connection;

/** Both ends of a connection with blocking calls. */
record Link(Connection client, Connection server) {}
