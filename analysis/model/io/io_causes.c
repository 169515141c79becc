#include "analysis/model/io/io_causes.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/library_functions.h"
#include "analysis/model/io/io_model.h"
#include "analysis/model/program/statements.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"
#include "profile/spread.h"

#include <string.h>

/* A Fortran statement is formatted if this share of its time is in libc's conversions. */
#define CONVERTING_SHARE 0.05

/* A format, or a * for one, stands second in the list or has its keyword. */
#define FORMATTED_STATEMENT                                                                                  \
    "\\b(print\\b|read\\s*[*'\"0-9]|(read|write)\\s*\\(([^(),]|\\([^()]*\\))*,\\s*([*'\"0-9]|\\w+\\s*[,)(])" \
    "|"                                                                                                      \
    "(fmt|nml)\\s*=)"

/* Opening or syncing a file is needless if it comes again after fewer bytes than this. */
#define SMALL_VISIT_BYTES 65536

/* One call instruction of the program's. */
struct site_times {
    struct io_call call;
    struct function_times *function;
    double formatting_s, converting_s, library_s, system_s;
    double calls;
};

struct function_times {
    struct io_causes causes;
    double all_calls_s, small_transfers_s, metadata_s;
    const struct io_item *fullest; /* a line that works on causes.file */
    const struct threads_row *busiest;
};

struct causes_model {
    GPtrArray *list;
    GHashTable *functions; /* struct function_times */
};

struct gathering {
    struct report *report;
    struct causes_model *model;
    GHashTable *sites, *thread_times, *file_bytes, *ranks;
};

static struct function_times *function_at(struct gathering *gathering, uint64_t site)
{
    uint64_t id = place_of_code(gathering->report->run, site).function_id;
    bool is_new = !FIND_SLOT(gathering->model->functions, id);
    struct function_times *function = SLOT(gathering->model->functions, struct function_times, id);
    if (is_new)
        g_ptr_array_add(gathering->model->list, function);
    return function;
}

/* A sample or a wait. NULL if it is no I/O of the program's. */
static struct site_times *add_time(struct gathering *gathering, uint64_t rank, uint64_t thread,
                                   struct io_call call, double time_s)
{
    if (!call.site || !report_keeps(gathering->report, rank, thread))
        return NULL;
    struct site_times *site = SLOT(gathering->sites, struct site_times, call.site);
    if (!site->function || (!site->call.function && call.function))
        site->call = call;
    struct function_times *function = site->function = function_at(gathering, call.site);
    function->causes.ranks += !(*SLOT(gathering->ranks, int, (uintptr_t)function, rank))++;
    double thread_s = *SLOT(gathering->thread_times, double, (uintptr_t)function, rank, thread) += time_s;
    if (thread_s > function->causes.busiest_s) {
        function->causes.busiest_s = thread_s;
        function->causes.busiest_rank = rank;
        function->busiest = FIND_ROW(gathering->report->run, threads, .rank = rank, .thread = thread);
    }
    return site;
}

static void add_times(struct gathering *gathering)
{
    struct report *report = gathering->report;
    FOR_EACH_ROW (report->run, samples, row) {
        if (time_use_at(report, row->code, row->path, row->activity) != USE_IO)
            continue;
        struct io_call call = io_call_at(report, row->code, row->path);
        double time_s = (double)row->time_ns / 1e9, kernel_s = fmin((double)row->kernel_ns / 1e9, time_s);
        struct site_times *site = add_time(gathering, row->rank, row->thread, call, time_s);
        if (!site)
            continue;
        site->function->causes.samples += (double)row->samples;
        site->converting_s += call.is_converting ? time_s : 0;
        *(call.is_formatting ? &site->formatting_s : &site->library_s) += time_s - kernel_s;
        site->system_s += kernel_s;
    }
    FOR_EACH_ROW (report->run, waits, row) {
        if (time_use_at(report, row->code, row->path, row->activity) != USE_IO)
            continue;
        struct io_call call = io_call_at(report, row->code, row->path);
        double blocked_s = (double)row->blocked_ns / 1e9, preempted_s = (double)row->preempted_ns / 1e9;
        struct site_times *site = add_time(gathering, row->rank, row->thread, call, blocked_s + preempted_s);
        if (!site)
            continue;
        site->system_s += blocked_s;
        *(call.is_formatting ? &site->formatting_s : &site->system_s) += preempted_s;
    }
}

static void add_transfers(struct function_times *function, const struct io_sum *sum)
{
    if (sum->bytes >= SMALL_REQUEST_BYTES * sum->calls)
        return;
    function->causes.small_transfers += sum->calls;
    function->causes.small_bytes += sum->bytes;
    function->small_transfers_s += sum->call_s;
}

static void add_system_calls(struct gathering *gathering, const struct io_item *line)
{
    const struct io_sum *of = line->sum.of;
    if (!line->site || line->kind == IO_OF_MPI || line->kind == IO_SOCKET ||
        (line->kind != IO_FILE && line->sum.time_s <= 0))
        return;
    struct function_times *function = function_at(gathering, line->site);
    struct io_causes *causes = &function->causes;
    causes->read_bytes += of[IO_READ].bytes;
    causes->written_bytes += of[IO_WRITE].bytes;
    causes->opens += of[IO_OPEN].calls;
    causes->syncs += of[IO_SYNC].calls;
    function->all_calls_s += io_call_s(&line->sum);
    function->metadata_s += of[IO_OPEN].call_s + of[IO_SYNC].call_s + of[IO_OTHER_METADATA].call_s;
    add_transfers(function, &of[IO_READ]);
    add_transfers(function, &of[IO_WRITE]);
    double bytes = *SLOT(gathering->file_bytes, double, (uintptr_t)function, g_str_hash(line->path)) +=
        io_moved_bytes(&line->sum);
    if (bytes > causes->file_bytes) {
        causes->file_bytes = bytes;
        function->fullest = line;
    }
}

/* Paths name a call by its last byte and `calls` by its first. */
static void add_program_calls(const struct gathering *gathering)
{
    FOR_EACH_ROW (gathering->report->run, calls, row) {
        struct site_times *site = NULL;
        for (uint64_t byte = 0; !site && byte < LONGEST_CALL_BYTES; byte++)
            site = FIND_SLOT(gathering->sites, row->site + byte);
        if (site && report_keeps(gathering->report, row->rank, row->thread) &&
            library_function_at(gathering->report, row->target)->io)
            site->calls += (double)row->calls;
    }
}

static bool is_formatted_statement(const struct run *run, const struct site_times *site)
{
    if (site->converting_s > CONVERTING_SHARE * site->formatting_s)
        return true;
    struct named_place place = place_of_code(run, site->call.site);
    struct stored_source source = stored_source_of(run, place.file);
    if (!stored_line(&source, place.line))
        return false;
    const char *text = stored_line(&source, statement_around(&source, place.line).first);
    return text && g_regex_match_simple(FORMATTED_STATEMENT, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void add_to_cause(struct io_cause *cause, struct io_call call, double time_s)
{
    cause->time_s += time_s;
    if (time_s > cause->call_s || (time_s == cause->call_s && call.site < cause->call.site))
        *cause = (struct io_cause){cause->time_s, call, time_s};
}

/* One Fortran statement makes several calls, and they are judged together. */
static GHashTable *join_lines(const struct gathering *gathering)
{
    GHashTable *lines = slots_create();
    GHashTableIter each;
    g_hash_table_iter_init(&each, gathering->sites);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct site_times *site = value;
        struct named_place place = place_of_code(gathering->report->run, site->call.site);
        struct site_times *line =
            SLOT(lines, struct site_times, (uintptr_t)site->function, g_str_hash(place.file), place.line,
                 place.line || site->call.work == IO_STATEMENT ? 0 : site->call.site);
        if (!line->function || site->call.site < line->call.site)
            line->call = site->call;
        line->function = site->function;
        line->formatting_s += site->formatting_s;
        line->converting_s += site->converting_s;
        line->library_s += site->library_s;
        line->system_s += site->system_s;
        line->calls = fmax(line->calls, site->calls);
    }
    return lines;
}

static void add_lines(const struct gathering *gathering)
{
    g_autoptr(GHashTable) lines = join_lines(gathering);
    GHashTableIter each;
    g_hash_table_iter_init(&each, lines);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct site_times *line = value;
        struct io_causes *causes = &line->function->causes;
        bool is_text =
            line->call.work != IO_STATEMENT || is_formatted_statement(gathering->report->run, line);
        add_to_cause(&causes->all, line->call, line->formatting_s + line->library_s + line->system_s);
        add_to_cause(&causes->text, line->call, is_text ? line->formatting_s : 0);
        add_to_cause(&causes->library, line->call, line->library_s + (is_text ? 0 : line->formatting_s));
        add_to_cause(&causes->system, line->call, line->system_s);
        if (causes->library.call.site == line->call.site)
            causes->program_calls = line->calls;
    }
}

/* A thread in the background holds the run up only while the main one waits. */
static double main_blocked_s(const struct run *run, uint64_t rank)
{
    double blocked_s = 0;
    FOR_EACH_ROW (run, waits, wait)
        blocked_s += wait->rank == rank && wait->thread == 0 ? (double)wait->blocked_ns / 1e9 : 0;
    return blocked_s;
}

/* A folded run knows the ranks of each file. */
static void count_ranks(struct report *report, struct io_causes *causes, const struct io_item *fullest)
{
    double ranks = 0;
    uint64_t rank = EVERY_ID;
    /* The line may share its files with others, so this errs towards more ranks. */
    for (guint i = 0; fullest && i < fullest->uses->len; i++) {
        const struct io_item *use = fullest->uses->pdata[i];
        FOR_EACH_IN (report_io(report)->files, const struct io_item, file) {
            if (file->kind != use->kind || strcmp(file->path, use->path) != 0)
                continue;
            ranks += file->ranks == 1 && file->busiest_rank == rank ? 0 : file->ranks;
            rank = file->busiest_rank;
        }
    }
    double all_ranks = (double)report_facts(report)->ranks;
    causes->ranks = ranks >= 1 ? fmin(ranks, all_ranks) : all_ranks;
    causes->busiest_s /= causes->ranks;
    causes->busiest_rank = causes->ranks == 1 ? rank : EVERY_ID;
}

static void settle(struct report *report, struct function_times *function)
{
    const struct run *run = report->run;
    struct io_causes *causes = &function->causes;
    const struct io_item *fullest = function->fullest;
    causes->file = fullest && fullest->kind == IO_FILE ? fullest->path : NULL;
    double visits = fmax(causes->opens, causes->syncs), bytes = causes->read_bytes + causes->written_bytes;
    bool is_fitful =
        bytes < SMALL_VISIT_BYTES * visits || bytes < SMALL_REQUEST_BYTES * causes->small_transfers;
    causes->small_share = share_or_zero(function->small_transfers_s + (is_fitful ? function->metadata_s : 0),
                                        function->all_calls_s);
    if (function->busiest && function->busiest->role == ROLE_OTHER)
        causes->busiest_s = fmin(causes->busiest_s, main_blocked_s(run, causes->busiest_rank));
    if (causes->busiest_rank == ALL_RANKS)
        count_ranks(report, causes, fullest);
}

static int costliest_first(const void *left, const void *right)
{
    const struct io_causes *a = left, *b = right;
    int order = compare_falling(a->all.time_s, b->all.time_s);
    return order ? order : compare_integers(a->all.call.site, b->all.call.site);
}

static void *create_model(struct report *report)
{
    struct causes_model *model = g_new(struct causes_model, 1);
    *model = (struct causes_model){g_ptr_array_new(), slots_create()};
    if (report_io(report)->missing)
        return model;
    g_autoptr(GHashTable) sites = slots_create(), thread_times = slots_create();
    g_autoptr(GHashTable) file_bytes = slots_create(), ranks = slots_create();
    struct gathering gathering = {report, model, sites, thread_times, file_bytes, ranks};
    add_times(&gathering);
    FOR_EACH_IN (report_io(report)->sites, const struct io_item, line)
        add_system_calls(&gathering, line);
    add_program_calls(&gathering);
    add_lines(&gathering);
    FOR_EACH_IN (model->list, struct function_times, function)
        settle(report, function);
    sort_items(model->list, costliest_first);
    return model;
}

static void destroy_model(void *data)
{
    struct causes_model *model = data;
    g_ptr_array_unref(model->list);
    g_hash_table_destroy(model->functions);
    g_free(model);
}

const GPtrArray *report_io_causes(struct report *report)
{
    static const struct model_kind kind = {create_model, destroy_model};
    return ((const struct causes_model *)report_model(report, &kind))->list;
}
