#include "libcollect/fingerprint/cache/sharing.h"

#include "libcollect/fingerprint/cache/joint_memory.h"
#include "libcollect/fingerprint/cache/readers.h"
#include "libcollect/fingerprint/cache/tier.h"
#include "profile/tables/ids.h"

#define DIRECTORY_SHIFT 7
#define DIRECTORY_LINES 65536
#define DIRECTORY_EPOCH_MS 2048 /* then other lines are chosen, and writes before that are forgotten */

/* Threads open their windows at their own next tick. */
#define WINDOW_SKEW_MS 20

/* A thread counts as a worker after this many accesses, and for this long after its last. Each looks for
 * sharing in its own first accesses too, since the others may not have started yet. */
#define WORKER_ACCESSES 16384
#define COMPANY_MS 2048
#define TRIAL_ACCESSES (1 << 24)

#define ACCESSES_PER_DRAW 128
#define HOT_LINES 16384
#define WATCHED_LINES 2048
#define MAX_HEAT 8

/* A line is contended once it has changed hands this often, with pauses no longer than a few time slices. */
#define CONTENDED_HANDOVERS 3
#define HANDOVER_PAUSE_MS 100
#define MAX_CREDIT 65536

/* Distances are kept to one in this many sizes, to bound the rows. */
#define DISTANCE_STEP 2

struct directory_line {
    _Alignas(64) atomic_flag is_locked;
    bool is_true;   /* the taker has used a byte that was written for it */
    uint16_t taker; /* the last thread to take the line over */
    uint32_t written_ms;
    uint32_t writer_clock; /* the writer's fetches until then, in units of 64 lines */
    uint32_t holders;      /* threads with a valid copy: their number modulo 32 */
    uint64_t line, writer_code;
    uint64_t written, unused; /* the second: written by others, and not yet used by the taker */
    const struct sharing *writer;
    struct sharing_row *row; /* the taker's */
};

struct hot_writer {
    const struct sharing *thread;
    uint64_t code, bytes;
};

struct hot_line {
    _Alignas(64) atomic_flag is_locked;
    uint8_t heat;    /* other lines must wear this down before they may replace it */
    uint32_t writes; /* drawn ones */
    uint64_t line;
    struct hot_writer writers[2]; /* of two different threads, the latest first */
};

/* One thread's view of a hot line. Each write by another thread can cost it at most one transfer. */
struct watched_line {
    uint64_t line;
    uint32_t writes, credit, handovers, handover_ms;
    uint32_t batch, index; /* of the first entry that was drawn for it in the latest such batch */
};

struct sharing {
    struct sources *sources;
    struct readers *readers; /* from the first batch with company on, if there is memory */
    uint16_t number;
    _Atomic uint32_t clock;
    uint32_t now_ms, window_ms, epoch, batch;
    uint64_t random;
    struct choice choice;
    struct watched_line watched[WATCHED_LINES];
};

/* For all threads; the first to trace maps it. */
static struct sharing_directory {
    struct directory_line directory[DIRECTORY_LINES];
    struct hot_line hot_lines[HOT_LINES];
} * _Atomic common;
static _Atomic unsigned thread_count;

/* The last two threads to have shown a sign of work: time in ms << 16 | number. */
static _Atomic uint64_t workers[2];

struct sharing *sharing_create(struct sources *sources, uint64_t seed)
{
    /* Other threads keep pointers to it, so it has no owner to release it. */
    struct sharing *sharing = MAP_COMMON(common) ? memory_map_spare(sizeof *sharing, NULL) : NULL;
    if (!sharing)
        return NULL;
    sharing->sources = sources;
    sharing->number = (uint16_t)++thread_count;
    sharing->random = seed;
    return sharing;
}

static uint32_t clock_ms(void)
{
    return (uint32_t)(clock_ns() / 1000000);
}

void sharing_begin_window(struct sharing *sharing)
{
    sharing->window_ms = clock_ms() - WINDOW_SKEW_MS;
}

/* Nobody waits: an access that finds its line locked is left out. */
static bool try_lock(atomic_flag *flag)
{
    return !atomic_flag_test_and_set_explicit(flag, memory_order_acquire);
}

static void unlock(atomic_flag *flag)
{
    atomic_flag_clear_explicit(flag, memory_order_release);
}

static struct sharing_row *find_row(struct sharing *sharing, const struct selection *selection,
                                    const struct access *access, uint64_t writer, unsigned distance)
{
    struct sources *sources = sharing->sources;
    struct source *source = &sources->list[sources_find(sources, selection, access)];
    struct sharing_row *row =
        SOURCE_ROW(sources, source, sharing, ANY_WEIGHT, .writer = writer, .distance = distance);
    row->samples++;
    return row;
}

static uint32_t holder_bit(const struct sharing *sharing)
{
    return UINT32_C(1) << sharing->number % 32;
}

static void take_over(struct sharing *sharing, const struct selection *selection, const struct access *access,
                      struct directory_line *entry)
{
    uint32_t age = atomic_load_explicit(&entry->writer->clock, memory_order_relaxed) - entry->writer_clock;
    unsigned distance = distance_of_depth((uint64_t)age * 64) / DISTANCE_STEP * DISTANCE_STEP;
    entry->row = find_row(sharing, selection, access, entry->writer_code, distance);
    entry->row->transfers += sharing->sources->window_weight << DIRECTORY_SHIFT;
    entry->taker = sharing->number;
    entry->unused = entry->written;
    entry->is_true = false;
    entry->holders |= holder_bit(sharing);
}

static void use_taken_bytes(struct directory_line *entry, uint64_t bytes, bool is_first_access,
                            uint64_t weight)
{
    entry->row->early_transfers += entry->is_true || is_first_access ? 0 : weight;
    entry->row->used_bytes += (uint64_t)__builtin_popcountll(entry->unused & bytes) * weight;
    entry->row->true_transfers += entry->is_true ? 0 : weight;
    entry->is_true = true;
    entry->unused &= ~bytes;
}

static void visit_directory(struct sharing *sharing, const struct selection *selection,
                            const struct access *access, uint64_t line, uint64_t bytes)
{
    struct directory_line *entry = &common->directory[id_mix(0, line) % DIRECTORY_LINES];
    bool writes = access->site->traits & TRAIT_WRITE;
    if (!bytes || !line_sample_has(sharing->choice.sample, line) || (!writes && entry->line != line) ||
        !try_lock(&entry->is_locked))
        return;
    bool is_known = entry->line == line && entry->writer &&
                    (int32_t)(entry->written_ms - sharing->window_ms) >= 0 &&
                    entry->written_ms / DIRECTORY_EPOCH_MS == sharing->epoch;
    bool takes = is_known && !(entry->holders & holder_bit(sharing));
    if (takes)
        take_over(sharing, selection, access, entry);
    if (is_known && entry->taker == sharing->number && entry->unused & bytes)
        use_taken_bytes(entry, bytes, takes, sharing->sources->window_weight << DIRECTORY_SHIFT);
    if (writes) {
        if (!is_known)
            entry->taker = 0;
        entry->written = bytes | (is_known && entry->holders == holder_bit(sharing) ? entry->written : 0);
        entry->line = line;
        entry->holders = holder_bit(sharing);
        entry->writer = sharing;
        entry->writer_code = access->site->code;
        entry->writer_clock = atomic_load_explicit(&sharing->clock, memory_order_relaxed);
        entry->written_ms = sharing->now_ms;
    }
    unlock(&entry->is_locked);
}

static bool site_uses_cache(const struct trace_site *site)
{
    return site->bytes && !(site->traits & TRAIT_PREFETCH) && !site_streams(site);
}

static void follow_sampled_access(struct sharing *sharing, const struct selection *selection,
                                  const struct access *access)
{
    if (!site_uses_cache(access->site))
        return;
    uint64_t span = access_span(selection, access), line = access->address / LINE_BYTES;
    visit_directory(sharing, selection, access, line, span_in_line(span, access->address));
    visit_directory(sharing, selection, access, line + 1, span_in_next_line(span, access->address));
}

static void follow_sampled_lines(struct sharing *sharing, const struct selection *selection)
{
    selection_choose(selection, &sharing->choice);
    for (size_t i = 0; i < sharing->choice.count; i++) {
        uint32_t index = sharing->choice.indexes[i];
        for (unsigned member = 0; member <= selection->batch->tags[index].followers; member++) {
            struct access access = selection_member(selection, index, member);
            follow_sampled_access(sharing, selection, &access);
        }
    }
}

/* Returns whether other threads' writes can have taken the line away since the thread's last access. */
static bool spend_credit(struct sharing *sharing, struct watched_line *watched, const struct hot_line *hot)
{
    uint32_t foreign = hot->writes - watched->writes;
    if (watched->line != hot->line || foreign > INT32_MAX) {
        *watched = (struct watched_line){.line = hot->line, .writes = hot->writes};
        return false;
    }
    if (sharing->now_ms - watched->handover_ms > HANDOVER_PAUSE_MS)
        watched->handovers = watched->credit = 0;
    if (foreign) {
        watched->writes = hot->writes;
        watched->credit = watched->credit + foreign < MAX_CREDIT ? watched->credit + foreign : MAX_CREDIT;
        watched->handovers++;
        watched->handover_ms = sharing->now_ms;
    }
    if (!watched->credit)
        return false;
    watched->credit--;
    return watched->handovers >= CONTENDED_HANDOVERS;
}

static void note_write(struct hot_line *hot, const struct sharing *sharing, uint64_t code, uint64_t bytes)
{
    if (hot->writers[0].thread != sharing) {
        struct hot_writer mine = hot->writers[1].thread == sharing ? hot->writers[1] : (struct hot_writer){0};
        hot->writers[1] = hot->writers[0];
        hot->writers[0] = mine;
    }
    hot->writers[0] = (struct hot_writer){sharing, code, hot->writers[0].bytes | bytes};
    hot->writes++;
    hot->heat += hot->heat < MAX_HEAT;
}

static void visit_locked_line(struct sharing *sharing, const struct selection *selection,
                              const struct access *access, struct hot_line *hot)
{
    uint64_t bytes = span_in_line(access_span(selection, access), access->address);
    struct watched_line *watched = &sharing->watched[(size_t)(hot - common->hot_lines) % WATCHED_LINES];
    const struct hot_writer *other = &hot->writers[hot->writers[0].thread == sharing];
    if (spend_credit(sharing, watched, hot) && other->thread) {
        /* Data that one thread fills and another then reads moves once, however many accesses each makes. The
         * directory counts that; here true sharing needs a sign that the line is fought over. */
        bool is_true = bytes & other->bytes;
        bool is_drawn_again = watched->batch == sharing->batch && watched->index != access->index;
        if (!is_true || access->site->traits & TRAIT_ATOMIC || is_drawn_again) {
            struct sharing_row *row = find_row(sharing, selection, access, other->code, 0);
            uint64_t weight = sharing->sources->window_weight * ACCESSES_PER_DRAW;
            row->contended += weight;
            row->true_contended += is_true ? weight : 0;
        }
    }
    if (watched->batch != sharing->batch) {
        watched->batch = sharing->batch;
        watched->index = access->index;
    }
    if (access->site->traits & TRAIT_WRITE) {
        note_write(hot, sharing, access->site->code, bytes);
        watched->writes = hot->writes;
    }
}

static void visit_hot_line(struct sharing *sharing, const struct selection *selection,
                           const struct access *access)
{
    uint64_t line = access->address / LINE_BYTES;
    struct hot_line *hot = &common->hot_lines[id_mix(1, line) % HOT_LINES];
    bool writes = access->site->traits & TRAIT_WRITE;
    if (!site_uses_cache(access->site) || (!writes && hot->line != line) || !try_lock(&hot->is_locked))
        return;
    if (hot->line != line && writes && (!hot->heat || !--hot->heat)) {
        hot->line = line;
        hot->writes = 0;
        hot->writers[0] = hot->writers[1] = (struct hot_writer){0};
    }
    if (hot->line == line)
        visit_locked_line(sharing, selection, access, hot);
    unlock(&hot->is_locked);
}

static void follow_drawn_accesses(struct sharing *sharing, const struct selection *selection)
{
    for (uint32_t first = 0; first < selection->batch->count; first += ACCESSES_PER_DRAW) {
        uint32_t index = first + id_mix(0, sharing->random++) % ACCESSES_PER_DRAW;
        if (index >= selection->batch->count)
            return;
        for (unsigned member = 0; member <= selection->batch->tags[index].followers; member++) {
            struct access access = selection_member(selection, index, member);
            visit_hot_line(sharing, selection, &access);
        }
    }
}

/* The helper threads of MPI and other libraries run a little now and then, and are no company. */
static bool has_company(const struct sharing *sharing, const struct selection *selection)
{
    uint64_t latest = workers[0], mine = (uint64_t)sharing->now_ms << 16 | sharing->number;
    bool is_mine = (uint16_t)latest == sharing->number;
    if (selection->first_entry >= WORKER_ACCESSES && latest >> 16 != sharing->now_ms) {
        if (!is_mine)
            workers[1] = latest;
        workers[0] = mine;
    }
    uint64_t other = is_mine ? workers[1] : latest;
    return selection->first_entry < WORKER_ACCESSES + TRIAL_ACCESSES ||
           (other && (int32_t)(sharing->now_ms - (uint32_t)(other >> 16)) < COMPANY_MS);
}

void sharing_consume(struct sharing *sharing, const struct selection *selection, uint64_t fetched_lines)
{
    if (atomic_load_explicit(&thread_count, memory_order_relaxed) < 2)
        return;
    sharing->now_ms = clock_ms();
    if (!has_company(sharing, selection))
        return;
    if (!sharing->batch++ && !sharing->readers)
        sharing->readers = readers_create(sharing->sources);
    if (sharing->readers)
        readers_consume(sharing->readers, selection, sharing->window_ms, sharing->now_ms);
    atomic_store_explicit(&sharing->clock, (uint32_t)(fetched_lines / 64), memory_order_relaxed);
    if (!sharing->choice.sample.multiplier || sharing->now_ms / DIRECTORY_EPOCH_MS != sharing->epoch) {
        sharing->epoch = sharing->now_ms / DIRECTORY_EPOCH_MS;
        sharing->choice.sample = line_sample_make(sharing->epoch, DIRECTORY_SHIFT);
    }
    follow_sampled_lines(sharing, selection);
    follow_drawn_accesses(sharing, selection);
}
