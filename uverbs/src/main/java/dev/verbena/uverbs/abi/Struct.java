package dev.verbena.uverbs.abi;

/** A C struct, by its name in the headers. */
public record Struct(String name, int size) {}
