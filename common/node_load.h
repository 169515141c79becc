/* How much the whole node computes, for telling whether a measurement had it to itself. */
#pragma once

/* The CPU time of all processes since the node started, and what a hypervisor took away, to about a hundredth
 * of a second for each CPU. NAN if /proc/stat does not tell. */
double node_busy_s(void);
