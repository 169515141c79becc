/* The process that writes a rank's file: see libcollect/protocol/segment.h. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Serves the rank that owns the segment until it has ended. False if that is no segment of this build's. */
bool keeper_serve(int segment_id, GError **error);
