/* The names of the files that the process has used, in bounded memory: once there are many like names, a
 * further one gets its family's pattern. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FILE_NUMBER_BITS 14

/* A small number for the name or for its pattern; 0 if there is no more room. For any thread, while it is
 * held and its signals are postponed. Half of the room is for files that may be heavy, or else an
 * interpreter's modules would take it all. */
unsigned file_names_add(const char *name, bool may_be_heavy);

/* The id of that number's text, which is in the profile; 0 for 0. Takes no lock. */
uint64_t file_names_text(unsigned number);

/* In a forked child. */
void file_names_forget(void);
