/* Tells what spot-report has written, in any format and any release, from the user's other files. */
#pragma once

#include "common/outfile.h"

extern const struct outfile_kind report_outfile;
