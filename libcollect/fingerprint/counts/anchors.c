#include "libcollect/fingerprint/counts/anchors.h"

#define NS_PER_US 1000

void anchors_add(struct anchors *anchors, struct samples_row *sample, enum stretch_kind kind,
                 uint64_t work_ns)
{
    struct samples_row *ends[] = {anchors->last, sample};
    float share = anchors->last && sample ? 0.5F : 1;
    anchors->last = sample;
    for (int end = 0; end < 2; end++) {
        if (ends[end] && kind == STRETCH_NATIVE)
            ends[end]->uncounted_us += (uint64_t)(share * (float)work_ns / NS_PER_US);
        else if (ends[end] && kind == STRETCH_WINDOW && anchors->count < MOST_ANCHORS)
            anchors->in_windows[anchors->count++] = (struct anchor){ends[end], share, (float)work_ns};
    }
}

void anchors_book(struct anchors *anchors, struct extension extension)
{
    for (const struct anchor *anchor = anchors->in_windows; anchor < anchors->in_windows + anchors->count;
         anchor++) {
        double work_us = anchor->work_ns / NS_PER_US, scatter_us = work_us * extension.scatter_scale;
        anchor->row->stood_for_us += (uint64_t)(anchor->share * work_us * extension.scale);
        anchor->row->stood_for_squares += (uint64_t)(anchor->share * scatter_us * scatter_us);
    }
    anchors->count = 0;
}
