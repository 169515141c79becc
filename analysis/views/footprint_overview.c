/* The peak of memory on the first screen, and first of all if the job may have died of it. */
#include "analysis/model/footprint/footprint.h"
#include "analysis/model/footprint/growth.h"
#include "analysis/model/run/facts.h"
#include "analysis/views/frame/overview.h"

/* Above any share of the time, and just after the word that the run is incomplete. */
#define DEATH_WEIGHT 1.9

/* No job is killed for less, nor is it worth a line. */
#define NOTABLE_PEAK_BYTES (32 << 20)

/* With less than this share free, the memory was running out. */
#define LOW_FREE_SHARE 0.1

/* Growth belongs to the verdict if a job of a day would not survive it, where it follows what takes much
 * time. */
#define DAY_S (24 * SECONDS_PER_HOUR)
#define GROWTH_WEIGHT 0.1

enum memory_alarm {
    ALARM_NONE,
    ALARM_CUT_OFF, /* it ended without a word */
    ALARM_LOW,
    ALARM_OOM_KILL
};

static enum memory_alarm alarm_of(const struct run *run, const struct footprint *footprint)
{
    const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = footprint->rank);
    const struct memory_ranks_row *watched = FIND_ROW(run, memory_ranks, .rank = footprint->rank);
    if (rank_has_finished(rank) || !(footprint->peak_bytes >= NOTABLE_PEAK_BYTES))
        return ALARM_NONE;
    if (watched->saw_oom_kill)
        return ALARM_OOM_KILL;
    if ((double)watched->free_bytes < LOW_FREE_SHARE * (double)watched->room_bytes)
        return ALARM_LOW;
    return rank->ending <= ENDING_VANISHED ? ALARM_CUT_OFF : ALARM_NONE;
}

static const struct footprint *most_telling(const struct run *run, const GPtrArray *ranks)
{
    const struct footprint *chosen = ranks->pdata[0];
    FOR_EACH_IN (ranks, const struct footprint, each) {
        int order = (int)alarm_of(run, each) - (int)alarm_of(run, chosen);
        chosen = order > 0 || (order == 0 && each->peak_bytes > chosen->peak_bytes) ? each : chosen;
    }
    return chosen;
}

static void add_death(struct report *report, struct page *page, const struct footprint *footprint,
                      const char *parts)
{
    const struct ranks_row *rank = FIND_ROW(report->run, ranks, .rank = footprint->rank);
    const struct memory_ranks_row *watched = FIND_ROW(report->run, memory_ranks, .rank = footprint->rank);
    enum memory_alarm alarm = alarm_of(report->run, footprint);
    g_autofree char *who = report_facts(report)->size > 1
                               ? g_strdup_printf("Rank %" G_GUINT64_FORMAT, rank->rank)
                               : g_strdup("The program");
    const char *fate = alarm == ALARM_OOM_KILL           ? "was killed as the memory ran out"
                       : rank->ending == ENDING_VANISHED ? "was killed"
                       : rank->ending == ENDING_RUNNING  ? "left only a checkpoint"
                                                         : "failed as the memory ran low";
    g_autofree char *room = watched->room_bytes
                                ? g_strdup_printf(" of the %s %s", watched->is_limited ? "job's" : "node's",
                                                  READABLE((double)watched->room_bytes, UNIT_BYTES))
                                : g_strdup("");
    page_add_verdict(page, DEATH_WEIGHT, "%s %s. Its memory had reached %s%s: %s. See --view memory.", who,
                     fate, READABLE(footprint->peak_bytes, UNIT_BYTES), room, parts);
}

static void add_growth(struct report *report, struct page *page, struct sheet *section)
{
    const GPtrArray *growths = report_growths(report);
    if (!growths->len)
        return;
    const struct growth *growth = growths->pdata[0];
    g_autofree char *pace = growth_describe(growth);
    g_autofree char *text =
        g_strdup_printf("The memory of %s %s (memory-growth).", growth->name->phrase, pace);
    if (growth->left_s < DAY_S || !section)
        page_add_verdict(page, section ? GROWTH_WEIGHT : DEATH_WEIGHT - GROWTH_WEIGHT, "%s", text);
    else
        sheet_add_lead(section, "%s", text);
}

static void add_to_page(struct report *report, struct page *page)
{
    const struct footprints *footprints = report_footprints(report);
    if (footprints->unavailable)
        return;
    const struct footprint *footprint = most_telling(report->run, footprints->ranks);
    g_autofree char *parts = footprint_describe(footprint);
    if (!parts || (footprint->peak_bytes < NOTABLE_PEAK_BYTES && !report_growths(report)->len))
        return;
    struct sheet *section = NULL;
    if (alarm_of(report->run, footprint) != ALARM_NONE) {
        add_death(report, page, footprint, parts);
    } else {
        g_autofree char *where = report_facts(report)->size > 1
                                     ? g_strdup_printf(" on rank %" G_GUINT64_FORMAT, footprint->rank)
                                     : g_strdup("");
        section = page_add_section(page, ORDER_MEMORY + 5, "What fills the memory", NULL, "memory");
        sheet_add_lead(section, "The peak of %s%s holds %s.", READABLE(footprint->peak_bytes, UNIT_BYTES),
                       where, parts);
    }
    add_growth(report, page, section);
}

static const struct overview_part part = {.order = ORDER_MEMORY + 5, .add_to_page = add_to_page};
REGISTER_OVERVIEW(part);
