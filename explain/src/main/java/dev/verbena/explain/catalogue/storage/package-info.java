/** The message formats of storage protocols and file systems that run over RDMA. */
package dev.verbena.explain.catalogue.storage;
