#include "keeper/keeper.h"

#include "common/tool.h"
#include "keeper/events/planner.h"
#include "keeper/rank/launch.h"
#include "keeper/rank/procfs.h"
#include "keeper/rank/watch.h"
#include "keeper/rank_file.h"
#include "keeper/snapshot.h"
#include "profile/checkpoints.h"
#include "profile/file/fit.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <sys/shm.h>
#include <unistd.h>

/* A rank that got the same signal asks for its file within this time, which saves writing it twice. */
#define REQUEST_PATIENCE_NS 2000000U

/* Checkpoints that SPOT_CHECKPOINT puts closer together than this do not wait for the disk. */
#define DURABLE_SPACING_NS 10000000000U

struct keeper {
    struct segment *segment;
    struct chunk_walk first_chunk;
    struct watch watch;
    struct launch_facts launch;
    struct rank_file file;
    struct snapshot_facts facts;
    uint64_t longest_spacing_ns, checkpoint_due_ns;
    uint64_t prices_due_ns; /* UINT64_MAX once that has passed */
    unsigned checkpoints;
    bool ending_is_written;
    bool has_exited; /* by a raw system call, which libspot.so does not see */
};

/* Why a copy is taken. */
enum occasion {
    CHECKPOINT,
    REQUEST,
    RANK_GONE
};

static GBytes *encode(void *context, const char *run_id, GError **error)
{
    struct keeper *keeper = context;
    struct profile *profile = profile_create();
    struct run *run = profile_run(profile, run_id, keeper->facts.identity.detail);
    snapshot_take(run, keeper->first_chunk, &keeper->facts);
    if (keeper->has_exited)
        run_mark_exited(run, NULL);
    run_thin(run);
    /* A copy that no reader would accept must not replace a good one. */
    GBytes *content = run_check(run, error) ? fit_profile_image(profile, RANK_FILE_BYTES, error) : NULL;
    g_prefix_error(error, "cannot make a profile: ");
    profile_destroy(profile);
    return content;
}

static void gather_facts(struct keeper *keeper, enum occasion occasion)
{
    const struct segment *segment = keeper->segment;
    struct snapshot_facts *facts = &keeper->facts;
    uint32_t ending = segment->ending;
    facts->ending = ending <= ENDING_EXIT ? ending : ENDING_RUNNING;
    if (occasion == RANK_GONE && facts->ending == ENDING_RUNNING)
        facts->ending = ENDING_VANISHED;
    launch_place(&keeper->launch, segment, facts->ending >= ENDING_EXEC, &facts->identity);
    facts->end_ns =
        facts->ending != ENDING_RUNNING && segment->end_boot_ns ? segment->end_boot_ns : watch_now_ns();
    uint64_t peak_bytes = memory_watch_settle(facts->memory, watch_now_ns(), occasion == RANK_GONE);
    facts->peak_memory_bytes = MAX(facts->peak_memory_bytes, MAX(peak_bytes, segment->peak_memory_bytes));
}

static void write_facts(struct keeper *keeper, bool durable)
{
    const struct identity *identity = &keeper->facts.identity;
    g_autoptr(GError) error = NULL;
    bool written =
        rank_file_write(&keeper->file, identity->run_id, identity->rank, durable, encode, keeper, &error);
    g_autofree char *failure = written ? NULL : tool_printable(error->message);
    if (failure)
        g_strlcpy(keeper->segment->failure, failure, sizeof keeper->segment->failure);
    keeper->segment->has_failed = !written;
    keeper->ending_is_written = written && keeper->facts.ending != ENDING_RUNNING;
}

static uint64_t memory_due_ns(const struct keeper *keeper)
{
    return MIN(resident_sizes_due_ns(&keeper->facts.resident_sizes),
               memory_watch_due_ns(keeper->facts.memory));
}

/* True if a checkpoint should not wait. */
static bool read_memory(struct keeper *keeper)
{
    struct procfs_memory memory = procfs_memory(keeper->watch.pid);
    uint64_t now_ns = watch_now_ns();
    resident_sizes_note(&keeper->facts.resident_sizes, memory.resident_bytes, now_ns);
    return memory_watch_note(keeper->facts.memory, memory, now_ns);
}

static void write_copy(struct keeper *keeper, enum occasion occasion)
{
    if (occasion != RANK_GONE)
        read_memory(keeper);
    gather_facts(keeper, occasion);
    if (occasion != CHECKPOINT)
        meter_settle(keeper->facts.meter, watch_now_ns());
    write_facts(keeper, occasion == CHECKPOINT && keeper->file.path &&
                            keeper->longest_spacing_ns >= DURABLE_SPACING_NS);
}

/* The figures go first, since whatever killed the rank may be about to kill the keeper. */
static void write_after_rank(struct keeper *keeper)
{
    write_copy(keeper, RANK_GONE);
    keeper->has_exited = keeper->facts.ending == ENDING_VANISHED && watch_rank_has_exited(&keeper->watch);
    if (keeper->has_exited)
        write_facts(keeper, false);
}

static void plan_checkpoint(struct keeper *keeper, uint64_t from_ns)
{
    uint64_t who = keeper->facts.identity.size > 1 ? keeper->facts.identity.rank : keeper->watch.pid;
    keeper->checkpoint_due_ns =
        from_ns + checkpoints_spacing_ns(keeper->checkpoints++, keeper->longest_spacing_ns, who);
}

static void write_checkpoint(struct keeper *keeper)
{
    write_copy(keeper, CHECKPOINT);
    plan_checkpoint(keeper, watch_now_ns());
    malloc_trim(0);
}

static bool is_needed(void *context)
{
    const struct keeper *keeper = context;
    return keeper->segment->requested != keeper->segment->served || watch_has_news(&keeper->watch);
}

static void measure_prices(struct keeper *keeper)
{
    keeper->prices_due_ns = UINT64_MAX;
    struct identity identity = {0};
    launch_place(&keeper->launch, keeper->segment, false, &identity);
    if (identity.rank == 0)
        brief_prices_measure(&keeper->facts.prices, &keeper->facts.topology, is_needed, keeper);
    launch_clear_identity(&identity);
}

/* False once there is nothing more to do. */
static bool take_turn(struct keeper *keeper)
{
    struct segment *segment = keeper->segment;
    bool gone = watch_rank_is_gone(&keeper->watch);
    uint32_t request = segment->requested;
    if (segment->dismissed == DISMISSAL) {
        rank_file_withdraw(&keeper->file);
        return false;
    }
    if (request != segment->served) {
        write_copy(keeper, REQUEST);
        watch_answer(&keeper->watch, request);
        return keeper->facts.ending != ENDING_EXIT;
    }
    if (gone) {
        if (!keeper->ending_is_written || segment->ending != (int32_t)keeper->facts.ending)
            write_after_rank(keeper);
        return false;
    }
    meter_tick(keeper->facts.meter, watch_now_ns());
    bool has_grown = watch_now_ns() >= memory_due_ns(keeper) && read_memory(keeper);
    uint64_t due_ns = MIN(MIN(keeper->checkpoint_due_ns, keeper->prices_due_ns), memory_due_ns(keeper));
    if (watch_now_ns() >= keeper->prices_due_ns)
        measure_prices(keeper);
    else if (watch_now_ns() >= keeper->checkpoint_due_ns)
        write_checkpoint(keeper);
    else if (has_grown)
        write_copy(keeper, CHECKPOINT);
    else if (watch_sleep(&keeper->watch, MIN(due_ns, meter_due_ns(keeper->facts.meter))))
        keeper->checkpoint_due_ns = MIN(keeper->checkpoint_due_ns, watch_now_ns() + REQUEST_PATIENCE_NS);
    return true;
}

/* The keeper inherits the rank's binding, and should not take its core while another is idle. */
static void leave_core(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

static void start(struct keeper *keeper, int segment_id)
{
    struct segment *segment = keeper->segment;
    segment->keeper_pid = getpid();
    keeper->facts.memory = memory_watch_start(keeper->first_chunk);
    watch_open(&keeper->watch, segment, segment_id);
    interval_sums_start(&keeper->facts.resident_sizes.sums, segment);
    resident_sizes_note(&keeper->facts.resident_sizes, procfs_memory(keeper->watch.pid).resident_bytes,
                        watch_now_ns());
    if (!segment->events.ready)
        planner_start(&segment->events, segment->pid);
    launch_identify(&keeper->launch, segment);
    keeper->facts.script_start_ns = procfs_script_start_ns(segment->pid);
    keeper->facts.job_start_ns = procfs_job_start_ns(segment->pid);
    keeper->facts.meter = meter_start(keeper->first_chunk, keeper->launch.id, watch_now_ns());
    segment->keeper_state = KEEPER_READY;
    keeper->file.folder = SEGMENT_TEXT(segment, folder);
    keeper->longest_spacing_ns = segment->checkpoint_ns;
    plan_checkpoint(keeper, segment->start_boot_ns);
    keeper->prices_due_ns =
        segment->mode == MODE_SAMPLE ? segment->start_boot_ns + BRIEF_PRICES_AFTER_NS : UINT64_MAX;
    node_topology_load(&keeper->facts.topology);
    leave_core();
}

static void stop(struct keeper *keeper)
{
    meter_destroy(keeper->facts.meter);
    memory_watch_destroy(keeper->facts.memory);
    watch_close(&keeper->watch);
    keeper->segment->keeper_state = KEEPER_GONE;
    launch_clear(&keeper->launch);
    launch_clear_identity(&keeper->facts.identity);
    node_topology_clear(&keeper->facts.topology);
    rank_file_clear(&keeper->file);
    shmdt(keeper->segment);
}

static bool refuse(GError **error, int segment_id, const char *cause)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "segment %d: %s", segment_id, cause);
    return false;
}

static bool attach(struct keeper *keeper, int segment_id, GError **error)
{
    static const char mismatch[] = "libspot.so and spot-write are from different builds";
    struct shmid_ds status;
    struct segment *segment = shmat(segment_id, NULL, 0);
    if ((intptr_t)segment == -1 || shmctl(segment_id, IPC_STAT, &status) != 0)
        return refuse(error, segment_id, g_strerror(errno));
    if (status.shm_segsz < sizeof *segment || segment->magic != SEGMENT_MAGIC)
        return refuse(error, segment_id, "not made by libspot.so");
    if (segment->layout != segment_layout()) {
        g_strlcpy(segment->failure, mismatch, sizeof segment->failure);
        segment->has_failed = true;
        segment->keeper_state = KEEPER_GONE;
        return refuse(error, segment_id, mismatch);
    }
    keeper->segment = segment;
    keeper->first_chunk = (struct chunk_walk){.segment = segment, .segment_bytes = status.shm_segsz};
    return true;
}

bool keeper_serve(int segment_id, GError **error)
{
    /* The keeper must outlast the signals that end the job. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);

    struct keeper keeper = {0};
    if (!attach(&keeper, segment_id, error))
        return false;
    start(&keeper, segment_id);
    while (take_turn(&keeper))
        ;
    stop(&keeper);
    return true;
}
