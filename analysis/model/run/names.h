/* What people call a code id. Texts are never NULL, are empty if unknown, and live as long as the run. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/sheet.h"

struct named_place {
    uint64_t function_id; /* functions.function; the address itself if nothing is known of it */
    uint64_t loop_id;     /* loops.loop of the innermost loop; 0 if none */
    const char *function; /* "(unknown)" for code outside every module */
    const char *inlined;
    const char *file;
    uint64_t line;      /* 0 if unknown */
    const char *module; /* its file's name without folders */
    enum module_kind module_kind;
    const struct run *run; /* NULL if it was not looked up in one */
};

struct named_place place_of_code(const struct run *run, uint64_t code);

/* With the line of its definition. */
struct named_place place_of_function(const struct run *run, uint64_t function);

/* With the line of its for, while or do. */
struct named_place place_of_loop(const struct run *run, uint64_t loop);

/* The file's name; it points into `path`. */
const char *without_folders(const char *path);

/* Whether it is in the C library or the loader. */
bool place_is_in_libc(const struct named_place *place);

/* The function that holds a code id, for use in a sentence: "solver::relax", "relax, parallel region at line
 * 63", "triad, lambda at line 12". Free it with g_free. */
char *function_describe(const struct run *run, uint64_t code);

/* The same without parameters or a remark, for a sentence that gives the line itself: "relax", "triad". */
char *function_describe_briefly(const struct run *run, uint64_t code);

/* "force (lj.c:40)", or "force" without a line, shortened for use in a sentence. Free it with g_free. */
char *place_describe(const struct named_place *place);

/* Sets those of the columns function, inlined, module, file and line that the sheet has. */
void row_set_place(struct sheet_row *row, const struct named_place *given);

// clang-format off
#define LOOP_COLUMN {"loop", "Loop", UNIT_TEXT, SHOW_ALWAYS, "The loop's name in every view, and for --loop."}
#define FUNCTION_COLUMN {"function", "Function", UNIT_FUNCTION, SHOW_ALWAYS, "The function that holds the code."}
#define INLINED_COLUMN {"inlined", "Inlined", UNIT_FUNCTION, SHOW_NEVER, "The functions inlined here, outermost first."}
#define KERNEL_COLUMN {"kernel", "Kernel", UNIT_TEXT, SHOW_NEVER, "The label of the Kokkos kernel in which nearly all its time was spent."}
#define MODULE_COLUMN {"module", "Module", UNIT_TEXT, SHOW_IF_ROOM, "The program or library that holds the code."}
#define SOURCE_COLUMNS \
    {"file", "Source", UNIT_FILE, SHOW_USUALLY, "The innermost source file outside system headers and libraries."}, \
    {"line", "Line", UNIT_INTEGER, SHOW_USUALLY, "The line in that file."}
#define RANK_NUMBER_COLUMN {"rank", "Rank", UNIT_INTEGER, SHOW_ALWAYS, "The rank in MPI_COMM_WORLD."}
#define THREAD_NUMBER_COLUMN {"thread", "Thread", UNIT_INTEGER, SHOW_ALWAYS, "The thread within its rank; 0 is the main one."}
// clang-format on
