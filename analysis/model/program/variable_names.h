/* The program's own names for its data and loops. Each is NULL where it is not known; none is a guess. Texts
 * live as long as the report. */
#pragma once

#include "analysis/model/cache/memory_model.h"

/* The array that an instruction accesses, as its line calls it: "score", "grid->rho", "m%density". */
const char *variable_of_code(struct report *report, uint64_t code);

/* That access as it is written: "score[b][t]". */
const char *variable_access_text(struct report *report, uint64_t code);

/* A global's name, or the variable that an allocation's line gives it to. */
const char *variable_of_object(struct report *report, const struct data_object *object);

/* What the group's loop calls its array, or else variable_of_object(). Where one allocating line made several
 * arrays, it is the one with most accesses. */
const char *variable_of_group(struct report *report, const struct access_group *group);

/* For people: "dvdx (lulesh.cc:1001)", with the line that gives the memory its name; without a variable, the
 * object's own name. Never NULL. */
const char *variable_object_label(struct report *report, const struct data_object *object);
const char *variable_group_label(struct report *report, const struct access_group *group);

/* The index of loops.loop: "j". */
const char *variable_loop_index(struct report *report, uint64_t loop);

/* The fields of a record that some groups access. */
struct used_fields {
    const char *record;       /* "struct car", "type(cell)" */
    const char *const *names; /* in their order in the record, ending with NULL */
    double record_bytes, used_bytes;
};

/* Of the record type that the first group walks. False unless the fields of nearly all accesses are known. */
bool variable_fields(struct report *report, const GPtrArray *groups, struct used_fields *fields);
