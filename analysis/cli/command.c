#include "analysis/cli/command.h"

#include "analysis/base/spelling.h"
#include "analysis/cli/usage.h"
#include "analysis/model/timeline/time_axis.h"

#include <string.h>

static const char *const format_names[] = {"text", "csv", "json", "html", "svg", NULL};
static const char *const dialect_names[] = {"comma", "semicolon", NULL};
static const char *const split_names[] = {"rank", "thread", "loop", "path", "site", NULL};

bool command_refuse_name(GError **error, const char *what, const char *typed, const char *const *names)
{
    const char *closest = spelling_closest(typed, names);
    if (closest)
        return report_refuse_usage(error, "unknown %s '%s'; did you mean '%s'?", what, typed, closest);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    return report_refuse_usage(error, "unknown %s '%s'; choose from %s", what, typed, all);
}

static gboolean take_option(const char *spelling, const char *value, void *report,
                            GError **error G_GNUC_UNUSED)
{
    report_add_option(report, strcmp(spelling, "-o") == 0 ? "output" : spelling + 2, value ? value : "");
    return TRUE;
}

/* Adds each option's name to `names`. */
static GOptionGroup *make_group(const struct option_group *from, struct report *report, GPtrArray *names)
{
    GOptionGroup *group = g_option_group_new(from->name, from->title, from->title, report, NULL);
    for (const struct report_option *option = from->options; option->name; option++) {
        /* As a file name, a value passes through whatever the locale. */
        GOptionEntry entries[] = {{.long_name = option->name,
                                   .short_name = strcmp(option->name, "output") == 0 ? 'o' : 0,
                                   .flags = option->argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                                   .arg = G_OPTION_ARG_CALLBACK,
                                   .arg_data = take_option,
                                   .description = option->help,
                                   .arg_description = option->argument},
                                  {0}};
        g_option_group_add_entries(group, entries);
        g_ptr_array_add(names, g_strconcat("--", option->name, NULL));
    }
    return group;
}

/* Takes what GLib left over: the files, and options that nobody knows. */
static bool take_files(struct command *command, char **words, const char *const *option_names, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    bool has_options = true;
    for (; *words; words++) {
        if (has_options && strcmp(*words, "--") == 0) {
            has_options = false;
        } else if (has_options && **words == '-') {
            g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
            const char *closest = spelling_closest(name, option_names);
            return closest ? report_refuse_usage(error, "unknown option %s; did you mean %s?", name, closest)
                           : report_refuse_usage(error, "unknown option %s; see spot-report --help", name);
        } else {
            g_ptr_array_add(files, g_strdup(*words));
        }
    }
    command->has_default_file = files->len == 0;
    if (command->has_default_file)
        g_ptr_array_add(files, g_strdup(DEFAULT_PROFILE));
    g_ptr_array_add(files, NULL);
    command->files = (char **)g_ptr_array_free(g_steal_pointer(&files), FALSE);
    return true;
}

static bool read_words(struct command *command, struct report *report, char **argv, GError **error)
{
    gboolean wants_help = FALSE;
    const GOptionEntry help[] = {{.long_name = "help", .short_name = 'h', .arg_data = &wants_help}, {0}};
    const struct option_group own = {.name = "main", .title = "", .options = usage_own_options};
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_set_main_group(context, make_group(&own, report, names));
    g_option_context_add_main_entries(context, help, NULL);
    for (const struct option_group *const *entry = usage_groups; *entry; entry++)
        g_option_context_add_group(context, make_group(*entry, report, names));
    g_ptr_array_add(names, g_strdup("--help"));
    g_ptr_array_add(names, NULL);

    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &words, &problem))
        return report_refuse_usage(error, "%s", problem->message);
    command->wants_help = wants_help;
    if (wants_help)
        usage_print();
    return wants_help || take_files(command, words + 1, (const char *const *)names->pdata, error);
}

static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

static bool read_view(struct command *command, const char *name, GError **error)
{
    if (!name || (command->view = view_find(name)))
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH_IN (view_list(), const struct view, view)
        g_ptr_array_add(names, (void *)view->name);
    g_ptr_array_add(names, NULL);
    return command_refuse_name(error, "view", name, (const char *const *)names->pdata);
}

static bool read_format(struct command *command, const struct report *report, GError **error)
{
    const char *name = report_option(report, "format"), *output = report_option(report, "output");
    const char *ending = output ? strrchr(output, '.') : NULL;
    int index = index_of(format_names, name ? name : ending ? ending + 1 : "text");
    command->format = index < 0 ? FORMAT_TEXT : (enum format)index;
    if (index >= 0 || !name)
        return true;

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; format_names[i]; i++)
        g_ptr_array_add(names, (void *)format_names[i]);
    for (const struct export_format *const *entry = usage_exports; *entry; entry++) {
        if (g_ascii_strcasecmp((*entry)->name, name) == 0)
            command->export = *entry;
        g_ptr_array_add(names, (void *)(*entry)->name);
    }
    g_ptr_array_add(names, NULL);
    command->format = FORMAT_EXPORT;
    return command->export || command_refuse_name(error, "format", name, (const char *const *)names->pdata);
}

/* Leaves `choice` alone if the option was not given. */
static bool read_choice(const struct report *report, const char *option, const char *const *names,
                        int *choice, GError **error)
{
    const char *name = report_option(report, option);
    g_autofree char *what = g_strdup_printf("--%s value", option);
    return !name || (*choice = index_of(names, name)) >= 0 || command_refuse_name(error, what, name, names);
}

/* Likewise. */
static bool read_number(const struct report *report, const char *option, uint64_t least, uint64_t *number,
                        GError **error)
{
    const char *text = report_option(report, option);
    return !text || g_ascii_string_to_unsigned(text, 10, least, G_MAXINT32, number, NULL) ||
           report_refuse_usage(error, "--%s takes a whole number from %" G_GUINT64_FORMAT ", not '%s'",
                               option, least, text);
}

static bool read_values(struct command *command, struct report *report, GError **error)
{
    int dialect = CSV_DIALECT_COMMA, split = -1;
    uint64_t top = EVERY_ID, chart = 1;
    if (!read_view(command, report_option(report, "view"), error) || !read_format(command, report, error) ||
        !read_choice(report, "csv-dialect", dialect_names, &dialect, error) ||
        !read_choice(report, "by", split_names, &split, error) ||
        !read_number(report, "top", 0, &top, error) || !read_number(report, "chart", 1, &chart, error) ||
        !read_number(report, "rank", 0, &report->rank, error) ||
        !read_number(report, "thread", 0, &report->thread, error))
        return false;
    command->dialect = (enum csv_dialect)dialect;
    command->top = top == EVERY_ID ? 0 : top == 0 ? ALL_ROWS : top;
    command->chart = chart;
    report->by = split < 0 ? SPLIT_NONE : (enum split)(1 << split);
    return true;
}

static bool check_split(const struct view *view, enum split by, GError **error)
{
    if (by == SPLIT_NONE || view->splits & by)
        return true;
    g_autoptr(GString) possible = g_string_new(NULL);
    for (size_t i = 0; split_names[i]; i++)
        if (view->splits & 1U << i)
            g_string_append_printf(possible, "%s%s", possible->len ? " or " : "", split_names[i]);
    return possible->len
               ? report_refuse_usage(error, "the view %s splits only by %s", view->name, possible->str)
               : report_refuse_usage(error, "the view %s cannot be split with --by", view->name);
}

static bool check_combination(const struct command *command, const struct report *report, GError **error)
{
    static const char *const not_with_csv[] = {"view", "output", "by", "sort", NULL};
    static const char *const need_view[] = {"by", "sort", "chart", NULL};
    for (size_t i = 0; not_with_csv[i] && report_option(report, "csv"); i++)
        if (report_option(report, not_with_csv[i]))
            return report_refuse_usage(error, "--csv writes every view, and does not go with --%s",
                                       not_with_csv[i]);
    if (report_option(report, "csv") && report_option(report, "format") && command->format != FORMAT_CSV)
        return report_refuse_usage(error, "--csv does not go with another --format");
    for (size_t i = 0; need_view[i] && !command->view; i++)
        if (report_option(report, need_view[i]))
            return report_refuse_usage(error, "--%s needs a --view", need_view[i]);
    if (time_axis_is_limited(report) && (command->export || report_option(report, "fail-on-regression")))
        return report_refuse_usage(error, "%s cannot be limited by --from and --to",
                                   command->export ? "an export" : "--fail-on-regression");
    if (command->format == FORMAT_SVG && !command->view)
        return report_refuse_usage(error, "an SVG plot needs a --view, such as curves or roofline");
    return !command->view || check_split(command->view, report->by, error);
}

bool command_parse(struct command *command, struct report *report, char **argv, GError **error)
{
    if (!read_words(command, report, argv, error))
        return false;
    if (command->wants_help)
        return true;
    if (!read_values(command, report, error) || !check_combination(command, report, error))
        return false;
    for (const struct option_group *const *entry = usage_groups; *entry; entry++)
        if ((*entry)->check && !(*entry)->check(report, error))
            return false;
    return true;
}
