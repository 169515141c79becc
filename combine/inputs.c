#include "merge/inputs.h"

#include "merge/late_files.h"
#include "profile/profile.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RANK_FILE_PREFIX "run_"
#define MAX_FOLDER_DEPTH 3
#define MAX_INPUTS (1 << 22)
#define MAX_LIST_LINE_BYTES 8192

struct expansion {
    GString *list;
    size_t count;
    const char *output;
    struct stat output_status; /* all 0 if it does not exist */
    GError **error;
};

static bool is_output(const struct expansion *expansion, const char *path)
{
    struct stat status;
    return expansion->output_status.st_nlink && stat(path, &status) == 0 &&
           status.st_dev == expansion->output_status.st_dev &&
           status.st_ino == expansion->output_status.st_ino;
}

static bool refuse(struct expansion *expansion, const char *path, const char *cause)
{
    g_set_error(expansion->error, PROFILE_ERROR, PROFILE_ERROR_IO, "%s: %s", path, cause);
    return false;
}

static bool spare(struct expansion *expansion, const char *input)
{
    return !expansion->output_status.st_nlink ||
           outfile_spare_input(expansion->output, input, expansion->error);
}

static bool add_file(struct expansion *expansion, char mark, const char *path)
{
    g_string_append_printf(expansion->list, "%c%s%c", mark, path, '\0');
    return ++expansion->count <= MAX_INPUTS || refuse(expansion, path, "more than 4194304 inputs");
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool add_folder(struct expansion *expansion, const char *folder, int depth)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return depth || refuse(expansion, folder, g_strerror(errno));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    size_t before = expansion->count;
    bool ok = true;
    for (guint i = 0; ok && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_has_suffix(path, ".h5") && !is_output(expansion, path))
            ok = add_file(
                expansion,
                g_str_has_prefix(names->pdata[i], RANK_FILE_PREFIX) ? INPUT_REQUIRED : INPUT_OPTIONAL, path);
    }
    bool descend = expansion->count == before && depth < MAX_FOLDER_DEPTH;
    for (guint i = 0; ok && descend && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        ok = add_folder(expansion, path, depth + 1);
    }
    return ok;
}

static bool add_path(struct expansion *expansion, const char *path)
{
    if (!spare(expansion, path))
        return false;
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? add_folder(expansion, path, 0)
                                                 : add_file(expansion, INPUT_REQUIRED, path);
}

/* The shell passes a pattern on if it matches nothing, as before a late file has been written. */
static bool add_argument(struct expansion *expansion, const char *argument)
{
    glob_t found = {0};
    bool ok = true;
    if (g_file_test(argument, G_FILE_TEST_EXISTS) || glob(argument, 0, NULL, &found) != 0)
        ok = add_path(expansion, argument);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = add_path(expansion, found.gl_pathv[i]);
    globfree(&found);
    return ok;
}

/* Editors add byte order marks, carriage returns and blanks. A name that does end in a blank is taken as it
 * is. */
static char *path_on_line(char *line, bool is_first)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (is_first && g_str_has_prefix(line, byte_order_mark))
        line += strlen(byte_order_mark);
    return g_file_test(line, G_FILE_TEST_EXISTS) ? line : g_strstrip(line);
}

static bool add_lines(struct expansion *expansion, const char *name, FILE *file)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool is_first = true;
    for (int c = 0; c != EOF;) {
        c = getc(file);
        if (c == '\0' || line->len > MAX_LIST_LINE_BYTES)
            return refuse(expansion, name, "not a list of file names in plain text");
        if (c != '\n' && c != '\r' && c != EOF) {
            g_string_append_c(line, (char)c);
            continue;
        }
        if (ferror(file))
            return refuse(expansion, name, g_strerror(errno));
        const char *path = path_on_line(line->str, is_first);
        if (*path && *path != '#' && !add_path(expansion, path))
            return false;
        g_string_truncate(line, 0);
        is_first = false;
    }
    return true;
}

static bool add_list(struct expansion *expansion, const char *name)
{
    if (!spare(expansion, name))
        return false;
    FILE *file = strcmp(name, "-") != 0 ? fopen(name, "re") : stdin;
    if (!file)
        return refuse(expansion, name, g_strerror(errno));
    bool ok = add_lines(expansion, name, file);
    if (file != stdin)
        fclose(file);
    return ok;
}

bool inputs_expand(const char *const *arguments, size_t count, const char *output, GString *list,
                   GError **error)
{
    struct expansion expansion = {.list = list, .output = output, .error = error};
    if (output && stat(output, &expansion.output_status) != 0)
        expansion.output_status = (struct stat){0};
    late_files_await_local();
    for (size_t i = 0; i < count; i++)
        if (!(*arguments[i] == '@' ? add_list(&expansion, arguments[i] + 1)
                                   : add_argument(&expansion, arguments[i])))
            return false;
    if (output && !outfile_check(output, &profile_outfile, error))
        return false;
    return expansion.count || refuse(&expansion, count ? arguments[0] : "the input", "holds no profiles");
}
