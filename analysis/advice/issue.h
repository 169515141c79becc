/* An issue is one thing worth fixing: what is wrong, where, how to fix it and how much that should gain.
 *
 * A kind of issue is one file that holds a struct issue_kind, REGISTER_ISSUE_KIND for it, and its rule. Name
 * the file in kinds/local.mk; the issues view, --explain and the default page follow from that. */
#pragma once

#include "analysis/base/basis.h"
#include "analysis/base/units.h"
#include "common/registry.h"

#include <glib.h>
#include <stdbool.h>

struct report;
struct issue_list;

enum issue_class {
    CLASS_SLOWSPOT,    /* something is done badly */
    CLASS_OPPORTUNITY, /* nothing is done badly, but it could be done with less */
    CLASS_PARALLEL
};

enum issue_group {
    GROUP_BANDWIDTH,
    GROUP_LATENCY,
    GROUP_SHARING,
    GROUP_PARALLEL,
    GROUP_COMPUTE,
    GROUP_IO
};

/* A few lines of code before and after a fix, with \n between the lines and no indentation of their own. */
struct code_change {
    const char *before, *after;
};

struct issue_example {
    struct code_change c; /* serves C++ too, and code whose language is unknown */
    struct code_change fortran;
};

struct issue_kind {
    const char *name;  /* "loop-nesting" */
    const char *title; /* "The loops are nested the wrong way round": at most 60 characters */
    enum issue_class class;
    enum issue_group group;
    bool has_no_edit; /* only another algorithm helps, so its gain is no promise */
    bool is_hazard;   /* it threatens the job, and so is listed however little time its fix gains */
    /* For --explain, in a screenful: the idea, how spot detects it, the remedies. Blank lines part the
     * paragraphs, and lines that start with four spaces are code. */
    const char *explanation;
    const struct issue_example *example; /* follows the explanation; may be NULL */
    const struct issue_example *other_examples[2];
    long example_number;
    /* Adds this kind's issues, or none if the profile lacks the evidence. NULL for those of nest_rule.h. */
    void (*find)(struct report *report, struct issue_list *issues);
};
#define REGISTER_ISSUE_KIND(object) REGISTER(spot_issue_kinds, object)

/* A place in the program. Texts are NULL, and the line 0, where unknown. */
struct issue_place {
    char *loop; /* as the loops view names it */
    char *function;
    char *file;
    unsigned line;
};

struct issue {
    const struct issue_kind *kind;
    const char *title; /* static; its kind's at first */
    /* The share of the run's elapsed time that the fix should save, from 0 to 1. It ranks the list, and
     * issues below ISSUE_MIN_GAIN are dropped. Count what a fix can win, not all the time of the place. */
    double gain;
    double gain_low, gain_high; /* meant to hold the truth four times in five; NAN if there is no range */
    enum basis basis;           /* BASIS_WEAK if the evidence is thin; BASIS_SAMPLED at first */
    struct issue_place place;
    struct issue_place other;      /* the second side, for fusion and sharing */
    char *object;                  /* the array's variable, or else its allocation site */
    double cache_bytes;            /* the cache that the fetches are for; NAN if the issue is not about one */
    double fetches, saved_fetches; /* NAN likewise */
    GString *evidence;             /* what is wrong, in sentences with numbers */
    GString *advice; /* how to fix it, in sentences; lines that start with four spaces are code */
    bool needs_code; /* the advice is incomplete without its code */
    char *edit;      /* issues of one kind with the same edit are folded into one; NULL if it is its own */
};

struct issue_list {
    GPtrArray *issues; /* struct issue, the largest gain first */
};

/* A fix that gains less than this share of the run is not worth a user's time. */
#define ISSUE_MIN_GAIN 0.01

/* The list owns the result, and frees its texts with g_free. */
struct issue *issue_add(struct issue_list *issues, const struct issue_kind *kind, double gain);

/* Copies the texts, any of which may be NULL. */
void issue_place_set(struct issue_place *place, const char *loop, const char *function, const char *file,
                     unsigned line);

/* Each appends one or more sentences. */
void issue_add_evidence(struct issue *issue, const char *format, ...) G_GNUC_PRINTF(2, 3);
void issue_add_advice(struct issue *issue, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define AS_COUNT(value) READABLE(value, UNIT_COUNT)
#define AS_BYTES(value) READABLE(value, UNIT_BYTES)
#define AS_SHARE(value) READABLE(value, UNIT_RATIO)
#define AS_SECONDS(value) READABLE(value, UNIT_SECONDS)

/* Appends the example to the advice, in the language of the issue's file: set the place first. Each @N@ in
 * it becomes `number`, such as a block size. */
void issue_add_example(struct issue *issue, const struct issue_example *example, long number);

/* The same as indented text. Free it with g_free. */
char *issue_example_text(const struct code_change *change, long number);

bool issue_is_in_fortran(const struct issue *issue);
