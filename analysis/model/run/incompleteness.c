#include "analysis/model/run/incompleteness.h"

static void append_ending(GString *text, const struct ranks_row *rank)
{
    switch (rank->ending) {
    case ENDING_RUNNING:
        g_string_append(text, "left only a checkpoint");
        break;
    case ENDING_SIGNAL:
        g_string_append_printf(text, "ended by signal %d (%s)", (int)rank->signal,
                               g_strsignal((int)rank->signal));
        break;
    case ENDING_ABORT:
        g_string_append(text, "called MPI_Abort");
        break;
    default:
        g_string_append(text, "was killed, or left by a raw system call");
    }
}

char *incompleteness_describe(const struct run *run)
{
    if (run_is_complete(run))
        return NULL;
    GString *text = g_string_new("The run is incomplete: ");
    uint64_t present = ROW_COUNT(run, ranks), size = run_size(run), cut_short = 0;
    const struct ranks_row *first = NULL;
    FOR_EACH_ROW (run, ranks, rank)
        if (rank->ending < ENDING_EXEC && cut_short++ == 0)
            first = rank;
    if (present < size)
        g_string_append_printf(text,
                               "%" G_GUINT64_FORMAT " of its %" G_GUINT64_FORMAT " ranks left no file%s",
                               size - present, size, first ? ", and " : "");
    if (first) {
        g_string_append_printf(text, "rank %" G_GUINT64_FORMAT " ", first->rank);
        append_ending(text, first);
        if (cut_short > 1)
            g_string_append_printf(text, " (%" G_GUINT64_FORMAT " ranks were cut short in all)", cut_short);
    }
    if (present >= size && !first)
        g_string_append(text, "it did not end normally");
    g_string_append(text, ". The figures cover what was recorded.");
    return g_string_free(text, FALSE);
}
