/* What the wrappers of malloc() and mmap() offer to other wrappers. */
#pragma once

/* Looks up the allocator's functions, if no call has yet. Before any of them is pointed at a wrapper. */
void allocation_find_calls(void);
