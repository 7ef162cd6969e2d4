/** The faults that {@code --fault} asks for. The test kit's schedules choose the packets and requests that they apply to. */
package dev.verbena.uverbs.fault;
