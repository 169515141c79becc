/* Copies the source lines of hot code into a run. */
#include "merge/naming.h"
#include "merge/source_files.h"

#include <string.h>
#include <sys/stat.h>

/* Code is hot from this share of the run's time, instructions or accesses. */
#define HOT_SHARE 0.001
#define CONTEXT_LINES 3
#define MAX_LOOP_LINES 500

struct copying {
    struct namer *namer;
    struct run *run;
    GHashTable *files;     /* text id to the first struct source_file of that name */
    GHashTable *ambiguous; /* the text ids that stand for several files */
};

/* The rows of a scratch table `instructions` hold the weights, with time in place of executions. */
static void weigh(struct run *weights, const struct run *run, struct instructions_row weight)
{
    const struct codes_row *code = FIND_ROW(run, codes, .code = weight.code);
    weight.code = 0;
    run_add_row(weights, TABLE_instructions, &weight);
    if (code) {
        weight.code = code->loop ? code->loop : code->function;
        run_add_row(weights, TABLE_instructions, &weight);
    }
}

static struct run *weigh_loops_and_functions(const struct run *run)
{
    struct run *weights = run_create("", "");
    FOR_EACH_ROW (run, instructions, row)
        weigh(weights, run,
              (struct instructions_row){
                  .code = row->code, .instructions = row->instructions, .accesses = row->accesses});
    FOR_EACH_ROW (run, samples, row) {
        /* Time in a library counts for the line that called it. */
        const struct codes_row *code = FIND_ROW(run, codes, .code = row->code);
        const struct paths_row *path = FIND_ROW(run, paths, .path = row->path);
        for (; path && path->path && (!code || code->in_system);
             path = FIND_ROW(run, paths, .path = path->parent))
            code = FIND_ROW(run, codes, .code = path->code);
        weigh(weights, run,
              (struct instructions_row){.code = code ? code->code : 0, .executions = row->time_ns});
    }
    return weights;
}

static bool is_hot_part(uint64_t part, uint64_t whole)
{
    return part && (double)part >= HOT_SHARE * (double)whole;
}

static bool is_hot(const struct run *weights, uint64_t code)
{
    const struct instructions_row *own = FIND_ROW(weights, instructions, .code = code),
                                  *all = FIND_ROW(weights, instructions, .code = 0);
    return own &&
           (is_hot_part(own->executions, all->executions) ||
            is_hot_part(own->instructions, all->instructions) || is_hot_part(own->accesses, all->accesses));
}

static void add_note(struct run *run, const char *path, const char *rest)
{
    g_autofree char *message = g_strconcat(path, rest, NULL);
    ADD_ROW(run, notes, .topic = run_add_text(run, "source"), .message = run_add_text(run, message));
}

static void note_doubts(struct run *run, uint64_t code, const struct source_file *source)
{
    uint64_t built_ns = FIND_ROW(run, modules, .module = code_module(code))->modified_ns;
    struct stat status;
    if (!source->path || source->is_certain)
        return;
    if (!source->lines->len)
        add_note(run, source->path,
                 " is not the text that the program was built from, so it is not shown; "
                 "spot-merge --search DIR looks for that");
    else if (built_ns && stat(source->path, &status) == 0 &&
             (uint64_t)status.st_mtime > built_ns / 1000000000)
        add_note(run, source->path, " is newer than the program, so its text may not match the line numbers");
}

/* A profile is untrusted and could name any file, so one is read only if the binary names it too. */
static const GPtrArray *lines_of(struct copying *copying, uint64_t code, uint64_t file)
{
    const char *name = run_text(copying->run, file);
    if (is_system_file(name))
        return NULL;
    const struct source_file *source = namer_find_source(copying->namer, copying->run, code, name),
                             *first = g_hash_table_lookup(copying->files, GSIZE_TO_POINTER(file));
    if (!source)
        return first ? first->lines : NULL;
    if (!first) {
        g_hash_table_insert(copying->files, GSIZE_TO_POINTER(file), (void *)source);
        note_doubts(copying->run, code, source);
    } else if (g_strcmp0(first->path, source->path) != 0 &&
               g_hash_table_add(copying->ambiguous, GSIZE_TO_POINTER(file)))
        add_note(copying->run, name, " is the name of several source files, so no text is shown for it");
    return source->lines;
}

static bool is_unambiguous(uint64_t *row, void *ambiguous)
{
    return !g_hash_table_contains(ambiguous, GSIZE_TO_POINTER(((struct source_lines_row *)row)->file));
}

static void copy_lines(struct copying *copying, uint64_t code, uint64_t file, uint64_t first, uint64_t last)
{
    const GPtrArray *lines = first ? lines_of(copying, code, file) : NULL;
    if (!lines)
        return;
    last = MIN(last, first + MAX_LOOP_LINES) + CONTEXT_LINES;
    for (uint64_t line = first > CONTEXT_LINES ? first - CONTEXT_LINES : 1; line <= MIN(last, lines->len);
         line++)
        if (!FIND_ROW(copying->run, source_lines, .file = file, .line = line))
            ADD_ROW(copying->run, source_lines, .file = file, .line = line,
                    .text = run_add_text(copying->run, lines->pdata[line - 1]));
}

void source_add_lines(struct namer *namer, struct run *run)
{
    struct run *weights = weigh_loops_and_functions(run);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL);
    struct copying copying = {namer, run, files, ambiguous};
    FOR_EACH_ROW (run, codes, code)
        if (!code->in_system && is_hot(weights, code->loop ? code->loop : code->function))
            copy_lines(&copying, code->code, code->file, code->line, code->line);
    FOR_EACH_ROW (run, loops, hot) {
        const struct loops_row *loop = is_hot(weights, hot->loop) ? hot : NULL;
        for (; loop && loop->loop; loop = FIND_ROW(run, loops, .loop = loop->parent))
            copy_lines(&copying, loop->loop, loop->file, loop->line, loop->last_line);
    }
    run_filter_rows(run, TABLE_source_lines, is_unambiguous, ambiguous);
    run_destroy(weights);
}

static bool keep_none(G_GNUC_UNUSED uint64_t *row, G_GNUC_UNUSED void *data)
{
    return false;
}

void source_remove_lines(struct run *run)
{
    run_filter_rows(run, TABLE_source_lines, keep_none, NULL);
}
