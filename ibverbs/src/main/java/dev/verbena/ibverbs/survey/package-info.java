/**
 * What {@code verbena devices} shows of the host: its RDMA devices, ports and limits as sysfs and procfs have them, and
 * warnings about them. It makes no native call.
 */
package dev.verbena.ibverbs.survey;
