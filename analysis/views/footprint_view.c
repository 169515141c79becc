/* The view `memory`. */
#include "analysis/base/numbers.h"
#include "analysis/model/footprint/footprint.h"
#include "analysis/views/frame/view.h"

/* People see a row that has this share of the peak, or of the page faults. */
#define SHOWN_SHARE 0.005

/* From this share of the peak, the rest and memory that is not resident get a note. */
#define NOTED_SHARE 0.1

/* More pages for each fault than this is no error of the estimate. */
#define NOTED_PAGES_PER_FAULT 1.25

static const struct sheet_column columns[] = {
    {"object", "Data", UNIT_TEXT, SHOW_ALWAYS,
     "The variable or label, or else the allocation site or the kind of memory."},
    {"file", "Source", UNIT_FILE, SHOW_ALWAYS,
     "The program's own line that allocates it, or the global's definition."},
    {"line", "Line", UNIT_INTEGER, SHOW_ALWAYS, "The line in that file."},
    {"at_peak_bytes", "Live at peak", UNIT_BYTES, SHOW_ALWAYS,
     "What it had asked for and not freed when its rank peaked, summed over ranks."},
    {"resident_bytes", "In memory", UNIT_BYTES, SHOW_ALWAYS,
     "What that took in memory: without pages that were never touched, and with the headers of small "
     "blocks."},
    {"share", "Share", UNIT_RATIO, SHOW_USUALLY,
     "Its share of the peak. The rows' resident bytes add up to that."},
    {"peak_bytes", "Own peak", UNIT_BYTES, SHOW_USUALLY,
     "The most that it had asked for at one time, summed over ranks."},
    {"at_end_bytes", "Live at end", UNIT_BYTES, SHOW_NEVER,
     "What it had not freed when its rank ended or was killed."},
    {"allocations", "Allocations", UNIT_COUNT, SHOW_IF_ROOM, "Calls that gave it memory."},
    {"page_faults", "Page faults", UNIT_COUNT, SHOW_USUALLY,
     "Those that brought its pages into memory, estimated from the pages that appeared while it held them."},
    {"function", "Function", UNIT_FUNCTION, SHOW_NEVER, "The program's function that allocates it."},
    {"kind", "Kind", UNIT_TEXT, SHOW_NEVER,
     "allocation, mapping, shared mapping, global, stacks, mpi, openmp, code, shared, spot or rest."},
    BASIS_COLUMN,
    {0}};

static void add_part(struct sheet *sheet, const struct footprint *footprint,
                     const struct footprint_part *part, double faults)
{
    struct sheet_row *row = view_add_split_row(sheet, footprint->rank, EVERY_ID);
    const struct holder_name *name = part->name;
    row_set_text(row, "object", name->object);
    row_set_text(row, "file", name->file);
    row_set(row, "line", name->line ? (double)name->line : NAN);
    row_set_text(row, "function", name->function);
    row_set_text(row, "kind", holder_kind_name(name->holder));
    row_set(row, "at_peak_bytes", part->asked_bytes);
    row_set(row, "resident_bytes", part->resident_bytes);
    row_set(row, "share", part->resident_bytes / footprint->peak_bytes);
    row_set(row, "peak_bytes", part->peak_bytes);
    row_set(row, "at_end_bytes", part->end_bytes);
    row_set(row, "allocations", part->allocations);
    row_set(row, "page_faults", part->page_faults);
    row_set_basis(row, part->basis);
    row->is_minor = name->holder != HOLDER_SPOT &&
                    fmax(part->resident_bytes, part->peak_bytes) < SHOWN_SHARE * footprint->peak_bytes &&
                    or_else(part->page_faults, 0) <= SHOWN_SHARE * faults;
    bool is_measurable = name->holder != HOLDER_FILE_MAPPING && name->holder != HOLDER_DATA_GLOBAL;
    if (isnan(part->resident_bytes) && is_measurable)
        row_set_unknown(row, "resident_bytes",
                        "A page that is only read seems to be in memory but takes none, so it is not known "
                        "how much such data takes.");
    else if (isnan(part->resident_bytes) && !row->is_minor)
        row_set_unknown(
            row, "resident_bytes",
            "What is in memory of a mapped file, of shared memory or of a global with initial values is "
            "in the rows for files, shared memory and the rest.");
}

static void add_rest(struct sheet *sheet, const struct footprint *footprint)
{
    struct sheet_row *row = view_add_split_row(sheet, footprint->rank, EVERY_ID);
    row_set_text(row, "object", "the rest");
    row_set_text(row, "kind", "rest");
    row_set(row, "page_faults", footprint->rest_faults);
    row_set_basis(row, BASIS_SAMPLED);
    double rest_bytes = footprint->rest_bytes;
    if (footprint->claims_too_much) {
        g_autofree char *reason = g_strdup_printf("The rest is unknown, since the other rows add up to %s "
                                                  "more than the kernel counted. Estimates err, and a "
                                                  "page that is only read seems to be in memory.",
                                                  READABLE(-rest_bytes, UNIT_BYTES));
        row_set_unknown(row, "resident_bytes", reason);
        return;
    }
    if (rest_bytes < 0) {
        sheet_add_note(sheet,
                       "A rest of 0 is too small to measure: the other rows add up to a little more than the "
                       "kernel counted, but within the error of its count and theirs.");
        rest_bytes = 0;
    }
    row_set(row, "at_peak_bytes", rest_bytes);
    row_set(row, "resident_bytes", rest_bytes);
    row_set(row, "share", rest_bytes / footprint->peak_bytes);
    if (footprint->rest_bytes > NOTED_SHARE * footprint->peak_bytes)
        sheet_add_note(
            sheet, "The rest is memory that was freed but that the allocator kept, and what spot did not see "
                   "being allocated: before the program's start or a fork, or by an allocator that is "
                   "linked into the executable.");
}

static void add_footprint(struct sheet *sheet, const struct footprint *footprint)
{
    double faults = footprint->rest_faults;
    FOR_EACH_IN (footprint->parts, const struct footprint_part, part)
        faults += or_else(part->page_faults, 0);
    bool needs_rest = !footprint->has_only_leaders;
    FOR_EACH_IN (footprint->parts, const struct footprint_part, part) {
        if (needs_rest && footprint->rest_bytes > or_else(part->resident_bytes, 0)) {
            add_rest(sheet, footprint);
            needs_rest = false;
        }
        add_part(sheet, footprint, part, faults);
    }
    if (needs_rest)
        add_rest(sheet, footprint);
    if (footprint->has_only_leaders)
        sheet_add_note(
            sheet,
            "A run of this size keeps only the largest call paths of each rank. Report on a rank's own "
            "file for the others.");
    if (footprint->pages_per_fault > NOTED_PAGES_PER_FAULT)
        sheet_add_note(
            sheet, "More pages came into memory than there were faults, as with huge pages or a run that was "
                   "recorded in part. The faults are shared out by pages.");
}

static void add_lead(struct sheet *sheet, const struct footprints *footprints)
{
    const struct footprint *all = footprints->all, *largest = footprints->ranks->pdata[0];
    FOR_EACH_IN (footprints->ranks, const struct footprint, footprint)
        largest = footprint->peak_bytes > largest->peak_bytes ? footprint : largest;
    g_autoptr(GString) text = g_string_new(NULL);
    if (footprints->ranks->len == 1)
        g_string_printf(text, "The peak is %s in memory.", READABLE(all->peak_bytes, UNIT_BYTES));
    else
        g_string_printf(
            text,
            "The peaks of the %u ranks add up to %s in memory; the highest is %s, on rank %" G_GUINT64_FORMAT
            ".",
            footprints->ranks->len, READABLE(all->peak_bytes, UNIT_BYTES),
            READABLE(largest->peak_bytes, UNIT_BYTES), largest->rank);
    if (all->rest_bytes >= 0 && !all->has_only_leaders)
        g_string_append_printf(text, " The rows other than the rest explain %s of it.",
                               READABLE(1 - all->rest_bytes / all->peak_bytes, UNIT_RATIO));
    sheet_add_lead(sheet, "%s", text->str);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    const struct footprints *footprints = report_footprints(report);
    view_add_split_columns(report, sheet, "object");
    if (footprints->unavailable)
        return sheet_set_unavailable(sheet, "%s", footprints->unavailable);
    add_lead(sheet, footprints);
    if (report->by == SPLIT_RANK) {
        FOR_EACH_IN (footprints->ranks, const struct footprint, footprint)
            add_footprint(sheet, footprint);
    } else {
        add_footprint(sheet, footprints->all);
    }
    FOR_EACH_IN (footprints->all->parts, const struct footprint_part, part)
        if (part->asked_bytes - part->resident_bytes > NOTED_SHARE * footprints->all->peak_bytes)
            sheet_add_note(
                sheet, "%s of %s was not in memory at the peak: a page counts only once it is touched.",
                READABLE(part->asked_bytes - part->resident_bytes, UNIT_BYTES), part->name->phrase);
    if (footprints->assumes_resident)
        sheet_add_note(
            sheet,
            "The kernel could not be asked which pages are in memory, so all that was asked for counts "
            "as such, and stacks and spot's own are in the rest.");
    return true;
}

static const struct view footprint_view = {
    .name = "memory",
    .title = "What fills the memory",
    .purpose = "what was live at the peak, by variable and allocation site",
    .chapter = CHAPTER_MEMORY,
    .place = 55,
    .columns = columns,
    .splits = SPLIT_RANK,
    .wholes = SPLIT_THREAD,
    .fill = fill,
};
REGISTER_VIEW(footprint_view);
