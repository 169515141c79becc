/* What a function or an inlined copy of one is called, and where it begins. */
#pragma once

#include "symbols/binary/debug_info.h"

/* To be freed. Without parameters. A call operator always has its class or lambda in front. */
char *scope_name(struct debug_info *info, const struct debug_scope *scope);

/* The line of its definition; 0 if unknown. */
unsigned scope_first_line(struct debug_info *info, const struct debug_scope *scope);
