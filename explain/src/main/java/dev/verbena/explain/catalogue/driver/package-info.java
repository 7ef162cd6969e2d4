/** The message formats of adapter drivers and their user-space providers, of the kernel's RDMA core, and of IOMMUs. */
package dev.verbena.explain.catalogue.driver;
