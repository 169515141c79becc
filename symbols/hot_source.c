#include "symbols/hot_source.h"

#include "symbols/binary/source_files.h"
#include "symbols/hot_code.h"
#include "symbols/variable_rows.h"

#include <sys/stat.h>

#define COPIED_CONTEXT_LINES 3
#define MAX_LOOP_LINES 500

/* A later merge may find the file, and then takes this back. */
#define MISFIT                                                                                             \
    " is not the text that the program was built from, so it is not shown; spot-merge --search DIR looks " \
    "for that"

/* What one name in the run stands for. */
struct named_file {
    const struct source_file *source;
    uint64_t built_ns;
    bool is_ambiguous; /* compilation units mean different files by it */
};

struct copying {
    struct namer *namer;
    struct run *run;
    GHashTable *files; /* text id to struct named_file */
};

/* A profile is untrusted and could name any file, so one is read only if the binary names it too. */
static const GPtrArray *lines_of(struct copying *copying, uint64_t code, uint64_t file)
{
    const char *name = run_text(copying->run, file);
    const struct source_file *source =
        source_path_is_system(name) ? NULL : namer_find_source(copying->namer, copying->run, code, name);
    struct named_file *named = g_hash_table_lookup(copying->files, GSIZE_TO_POINTER(file));
    if (!source)
        return named ? named->source->lines : NULL;
    if (!named)
        g_hash_table_insert(copying->files, GSIZE_TO_POINTER(file), named = g_new0(struct named_file, 1));
    else if (named->source->lines != source->lines)
        named->is_ambiguous |= *name != '/' || (named->source->lines->len && source->lines->len);
    if (!named->source || source->lines->len) {
        named->source = source;
        named->built_ns = FIND_ROW(copying->run, modules, .module = code_module(code))->modified_ns;
    }
    return source->lines;
}

static bool is_unambiguous(uint64_t *row, void *files)
{
    const struct named_file *named =
        g_hash_table_lookup(files, GSIZE_TO_POINTER(((struct source_lines_row *)row)->file));
    return !named || !named->is_ambiguous;
}

static bool has_text(const struct run *run, uint64_t file)
{
    FOR_EACH_ROW (run, source_lines, line)
        if (line->file == file)
            return true;
    return false;
}

static void add_note(struct run *run, const char *path, const char *rest)
{
    g_autofree char *message = g_strconcat(path, rest, NULL);
    run_add_note(run, HOT_SOURCE_TOPIC, message);
}

static void note_doubts(void *file, void *value, void *run)
{
    const struct named_file *named = value;
    const struct source_file *source = named->source;
    struct stat status;
    if (named->is_ambiguous)
        add_note(run, run_text(run, GPOINTER_TO_SIZE(file)),
                 " is the name of several source files, so no text is shown for it");
    else if (source->path && !source->lines->len && !has_text(run, GPOINTER_TO_SIZE(file)))
        add_note(run, source->path, MISFIT);
    else if (source->path && source->lines->len && !source->is_certain && named->built_ns &&
             stat(source->path, &status) == 0 && (uint64_t)status.st_mtime > named->built_ns / 1000000000)
        add_note(run, source->path, " is newer than the program, so its text may not match the line numbers");
}

static bool is_no_misfit(uint64_t *row, void *run)
{
    return !g_str_has_suffix(run_text(run, ((struct notes_row *)row)->message), MISFIT);
}

static void copy_lines(struct copying *copying, uint64_t code, uint64_t file, uint64_t first, uint64_t last)
{
    const GPtrArray *lines = first ? lines_of(copying, code, file) : NULL;
    if (!lines)
        return;
    last = MIN(last, first + MAX_LOOP_LINES) + COPIED_CONTEXT_LINES;
    for (uint64_t line = first > COPIED_CONTEXT_LINES ? first - COPIED_CONTEXT_LINES : 1;
         line <= MIN(last, lines->len); line++)
        if (!FIND_ROW(copying->run, source_lines, .file = file, .line = line))
            ADD_ROW(copying->run, source_lines, .file = file, .line = line,
                    .text = run_add_text(copying->run, lines->pdata[line - 1]));
}

void hot_source_add(struct namer *namer, struct run *run)
{
    struct hot_code *hot = hot_code_find(run);
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct copying copying = {namer, run, files};
    FOR_EACH_ROW (run, codes, code)
        if (!code->in_system && hot_code_has(hot, code->loop ? code->loop : code->function))
            copy_lines(&copying, code->code, code->file, code->line, code->line);
    FOR_EACH_ROW (run, loops, row) {
        const struct loops_row *loop = hot_code_has(hot, row->loop) ? row : NULL;
        for (; loop && loop->loop; loop = FIND_ROW(run, loops, .loop = loop->parent))
            copy_lines(&copying, loop->loop, loop->file, loop->line, loop->last_line);
    }
    run_filter_rows(run, TABLE_source_lines, is_unambiguous, files);
    run_filter_rows(run, TABLE_notes, is_no_misfit, run);
    g_hash_table_foreach(files, note_doubts, run);
    hot_code_destroy(hot);
}

static bool keep_none(G_GNUC_UNUSED uint64_t *row, G_GNUC_UNUSED void *data)
{
    return false;
}

void hot_source_remove(struct run *run)
{
    run_filter_rows(run, TABLE_source_lines, keep_none, NULL);
    variable_rows_remove_texts(run);
}
