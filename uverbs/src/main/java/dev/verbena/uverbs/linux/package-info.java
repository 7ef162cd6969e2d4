/** The system calls that the server makes, through the FFM API. Nothing here knows of RDMA. */
package dev.verbena.uverbs.linux;
