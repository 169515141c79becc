#include "combine/inputs.h"

#include "combine/late_files.h"
#include "profile/file/profile_file.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define RANK_FILE_PREFIX "run_"
#define MAX_FOLDER_DEPTH 3
#define MAX_INPUTS (1 << 22)
#define MAX_LIST_LINE_BYTES 8192

struct input_listing {
    GString *list;
    size_t count;
    const char *output;
    struct stat output_status; /* all 0 if it does not exist */
    GError **error;
};

static bool is_output(const struct input_listing *listing, const char *path)
{
    struct stat status;
    return listing->output_status.st_nlink && stat(path, &status) == 0 &&
           status.st_dev == listing->output_status.st_dev && status.st_ino == listing->output_status.st_ino;
}

static bool refuse(struct input_listing *listing, const char *path, const char *cause)
{
    return profile_refuse(listing->error, PROFILE_ERROR_IO, "%s: %s", path, cause);
}

static bool spare(struct input_listing *listing, const char *input)
{
    return !listing->output_status.st_nlink || outfile_spare_input(listing->output, input, listing->error);
}

static bool add_file(struct input_listing *listing, char mark, const char *path)
{
    g_string_append_printf(listing->list, "%c%s%c", mark, path, '\0');
    return ++listing->count <= MAX_INPUTS || refuse(listing, path, "more than 4194304 inputs");
}

static bool add_folder(struct input_listing *listing, const char *folder, int depth)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return depth || refuse(listing, folder, g_strerror(errno));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    sort_items(names, (GCompareFunc)strcmp);
    size_t before = listing->count;
    bool ok = true;
    for (guint i = 0; ok && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_has_suffix(path, ".h5") && !is_output(listing, path))
            ok = add_file(
                listing,
                g_str_has_prefix(names->pdata[i], RANK_FILE_PREFIX) ? INPUT_REQUIRED : INPUT_OPTIONAL, path);
    }
    bool descend = listing->count == before && depth < MAX_FOLDER_DEPTH;
    for (guint i = 0; ok && descend && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        ok = add_folder(listing, path, depth + 1);
    }
    return ok;
}

static bool add_path(struct input_listing *listing, const char *path)
{
    if (!spare(listing, path))
        return false;
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? add_folder(listing, path, 0)
                                                 : add_file(listing, INPUT_REQUIRED, path);
}

/* The shell passes a pattern on if it matches nothing, as before a late file has been written. */
static bool add_argument(struct input_listing *listing, const char *argument)
{
    glob_t found = {0};
    bool ok = true;
    if (g_file_test(argument, G_FILE_TEST_EXISTS) || glob(argument, 0, NULL, &found) != 0)
        ok = add_path(listing, argument);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = add_path(listing, found.gl_pathv[i]);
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

static bool add_lines(struct input_listing *listing, const char *name, FILE *file)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool is_first = true;
    for (int c = 0; c != EOF;) {
        c = getc(file);
        if (c == '\0' || line->len > MAX_LIST_LINE_BYTES)
            return refuse(listing, name, "not a list of file names in plain text");
        if (c != '\n' && c != '\r' && c != EOF) {
            g_string_append_c(line, (char)c);
            continue;
        }
        if (ferror(file))
            return refuse(listing, name, g_strerror(errno));
        const char *path = path_on_line(line->str, is_first);
        if (*path && *path != '#' && !add_path(listing, path))
            return false;
        g_string_truncate(line, 0);
        is_first = false;
    }
    return true;
}

static bool add_list(struct input_listing *listing, const char *name)
{
    if (!spare(listing, name))
        return false;
    FILE *file = strcmp(name, "-") != 0 ? fopen(name, "re") : stdin;
    if (!file)
        return refuse(listing, name, g_strerror(errno));
    bool ok = add_lines(listing, name, file);
    if (file != stdin)
        fclose(file);
    return ok;
}

bool inputs_expand(const char *const *arguments, size_t count, const char *output, GString *list,
                   GError **error)
{
    struct input_listing listing = {.list = list, .output = output, .error = error};
    if (output && stat(output, &listing.output_status) != 0)
        listing.output_status = (struct stat){0};
    late_files_await_local();
    for (size_t i = 0; i < count; i++)
        if (!(*arguments[i] == '@' ? add_list(&listing, arguments[i] + 1)
                                   : add_argument(&listing, arguments[i])))
            return false;
    if (output && !outfile_check(output, &profile_outfile, error))
        return false;
    return listing.count || refuse(&listing, count ? arguments[0] : "the input", "holds no profiles");
}
