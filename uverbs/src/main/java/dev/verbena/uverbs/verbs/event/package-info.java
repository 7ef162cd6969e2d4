/** The descriptors from which a program reads completion events and asynchronous events. */
package dev.verbena.uverbs.verbs.event;
