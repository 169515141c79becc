/* PAPI, opened only where there is something to count: loading it and its tables takes tens of milliseconds.
 */
#pragma once

#include <papi.h>
#include <perfmon/pfmlib.h>
#include <stdbool.h>

// clang-format off
#define PAPI_FUNCTIONS(each) \
    each(PAPI_library_init) each(PAPI_event_name_to_code) each(PAPI_get_event_info) each(PAPI_create_eventset) \
    each(PAPI_add_named_event) each(PAPI_start) each(PAPI_read) each(pfm_get_os_event_encoding)
// clang-format on

#define PAPI_MEMBER(name) __typeof__(&(name)) name; // NOLINT(bugprone-macro-parentheses)
extern struct papi {
    PAPI_FUNCTIONS(PAPI_MEMBER)
} papi;

/* Fills in `papi` and initialises it, once. Returns NULL, or why it could not. */
const char *papi_load(void);
