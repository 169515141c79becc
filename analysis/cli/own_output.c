/* Tells what spot-report has written, in any format and any release, from the user's other files. No format
 * has a mark of its own for this, so each is known by what it holds anyway. A doubt ends in a refusal, which
 * loses nothing. */
#include "analysis/cli/output.h"

#include <string.h>

#define START_BYTES (256 << 10)

/* The start of a file, for the formats that have a fixed one. */
static const char *const openings[] = {
    /* The one-page report, whose heading may wrap at any blank after a long label. */
    "(.{50,}\n|.+\n(?=\\S{50}))*?(.*:\\s)?[\\d.]+\\s[^:;]{1,16}\\son\\s(\\d+\\sranks?\\sx\\s)?"
    "\\d+\\sthreads?,\\s\\d+\\snodes?;\\s\\w+\\smode;\\srun\\s",
    "Kinds of issue\n\nKind  +Class  +Meaning\n",
    "[a-z-]+ \\((slowspot|opportunity|parallel)\\): ",
    "\\{\n \"view\": \"[a-z]+\",\n \"unavailable\": ",
    "<!DOCTYPE html>\n(<.*\n| .*\n){1,8}<meta name=\"generator\" content=\"spot ",
    "<\\?xml version='1.0' encoding='UTF-8'\\?>\n<svg xmlns='[^']*' width='\\d+' height='\\d+' "
    "viewBox='[^']*' "
    "role='img' aria-label='[^']*' font-family='sans-serif' font-size='12' fill='currentColor'",
    "# callgrind format\nversion: 1\ncreator: spot\n"};

/* How a view in text begins when it has no table. */
static const char without_table[] =
    "\\d+\\. (.+\n)+?   Kind: [a-z-]+|spot found nothing|Energy was not measured|A comparison needs two runs|"
    "A (merged run of|(run|rank) of this size) |The run has no samples|SPOT_MODE=\\w+ does not look|"
    "Each function stands under its|Cache figures are for the|Threads ran for \\d|While it computes, the|"
    "No (point-to-point or|MPI call was|OpenMP region was|hot code has|run is complete and|sample found the|"
    "(trace )?window saw this) |"
    "The (profile (has no|is from a release|lacks a column)|run has no timeline:|program made no call on) |"
    "This view cannot be limited by|No named region ran|spot did not record what|"
    "(?s:.{0,2000}?)(Software\\sevents\\sneed\\sno\\shardware|[Aa]ccesses\\s(or|and)\\sFLOPs)";

static bool starts_with(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_ANCHORED, 0);
}

/* Other files of text and numbers look much the same, but their lines do not begin where threads do. */
static bool is_folded(const char *text)
{
    static const char entry[] = "^(_start|_*clone3?|(start_)?thread(_start)?|[^;\n]+\\+0x[0-9a-f]+);|"
                                "^(\\((unknown|unattributed|spot|OpenMP)[a-z ]*\\)|\\S+\\+0x[0-9a-f]+)[; ]";
    return !g_regex_match_simple("^(?!.+ \\d+$)", text, G_REGEX_MULTILINE, 0) &&
           g_regex_match_simple(entry, text, G_REGEX_MULTILINE, 0);
}

/* Measurements from elsewhere have other metrics, or not the decimal points that spot always writes. */
static bool is_extrap(const char *text)
{
    static const char other_line[] =
        "^(?!\\{\"params\": \\{(\".*?\": -?\\d+[.e][\\de+-]*(, )?)+\\}, "
        "\"callpath\": \".*\", \"metric\": \"(cpu_)?time\", \"value\": \\S+\\}$)";
    return !g_regex_match_simple(other_line, text, G_REGEX_MULTILINE, 0);
}

/* A later release may have more columns, so a quarter may be missing. One that the user added may not be
 * there. */
static bool is_csv_of(const struct view *view, const char *text)
{
    static const char *const added_by_splits[] = {"rank", "thread", "loop", "path",   "construct", "function",
                                                  "file", "line",   "call", "module", NULL};
    size_t length = strcspn(text, "\r\n"), known = 0, all = 0;
    if (!g_str_has_prefix(text + length, "\r\n"))
        return false;
    g_autofree char *header = g_strndup(text, length);
    g_auto(GStrv) names = g_strsplit_set(header, ",;", -1);
    while (view->columns[all].name)
        all++;
    for (char **name = names; *name; name++) {
        const struct sheet_column *column = view->columns;
        while (column->name && strcmp(column->name, *name) != 0)
            column++;
        known += column->name != NULL;
        if (!column->name && !g_strv_contains(added_by_splits, *name))
            return false;
    }
    return 4 * known >= 3 * all;
}

/* A heading may take two lines, of which this is the lower. */
static bool ends_a_heading(const struct view *view, const char *words)
{
    for (const struct sheet_column *column = view->columns; *words && column->name; column++) {
        const char *rest = g_str_has_suffix(column->heading, words)
                               ? column->heading + strlen(column->heading) - strlen(words)
                               : NULL;
        if (rest && (rest == column->heading || rest[-1] == ' '))
            return true;
    }
    return false;
}

static bool has_headings(const struct view *view, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "  ", -1);
        size_t headings = 0;
        for (char **cell = cells; *cell; cell++)
            headings += ends_a_heading(view, g_strstrip(*cell));
        if (headings >= 2)
            return true;
    }
    return false;
}

/* A title such as "Summary" alone proves nothing. */
static bool is_text_of(const struct view *view, const char *text)
{
    g_autofree char *title = g_strconcat(view->title, "\n\n", NULL);
    return g_str_has_prefix(text, title) &&
           (has_headings(view, text) || starts_with(text + strlen(title), without_table));
}

static bool is_report(const char *path)
{
    g_autoptr(GString) start = outfile_read_start(path, START_BYTES);
    const char *last_break = strrchr(start->str, '\n');
    if (!last_break || strlen(start->str) < start->len)
        return false;
    const char *text = g_string_truncate(start, last_break + 1 - start->str)->str;
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (starts_with(text, openings[i]))
            return true;
    FOR_EACH_IN (view_list(), const struct view, view)
        if (is_csv_of(view, text) || is_text_of(view, text))
            return true;
    return is_folded(text) || is_extrap(text);
}

const struct outfile_kind report_outfile = {"a report from spot-report", is_report};
