/**
 * What the modules' fuzz targets share: the entry point for Jazzer, the decoding of inputs, and the replay of kept ones.
 */
package dev.verbena.fuzzing;
