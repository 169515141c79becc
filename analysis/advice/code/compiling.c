#include "analysis/advice/code/compiling.h"

#include "analysis/model/cost/prices.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

/* Compilers prefer vectors of this many times the narrow ones, even where there are wider. */
#define PREFERRED_WIDENING 2

static bool module_uses_wide_code(struct report *report, uint32_t module, double narrow_bytes)
{
    FOR_EACH_ROW (report->run, operations, row)
        if (code_module(row->code) == module &&
            ((double)row->vector_bytes > narrow_bytes || row->kind == OPERATION_FMA))
            return true;
    return false;
}

struct compiling compiling_of(struct report *report, const struct program_loop *loop)
{
    const struct build *build = build_of_function(report, loop->function);
    const struct functions_row *function = FIND_ROW(report->run, functions, .function = loop->function);
    const enum knowledge *features = build->features;
    double narrow_bytes = report_facts(report)->processor->narrow_vector_bytes;
    struct compiling compiling = {
        .build = build,
        .is_fortran = function && function->language == LANGUAGE_FORTRAN,
        .optimizes = features[BUILD_OPTIMIZES] != KNOWN_ABSENT,
        .vectorizes = features[BUILD_OPTIMIZES] != KNOWN_ABSENT && features[BUILD_VECTORIZES] != KNOWN_ABSENT,
        .reorders = features[BUILD_REORDERS] == KNOWN_PRESENT,
        .is_native = features[BUILD_NATIVE] == NOT_KNOWN
                         ? module_uses_wide_code(report, code_module(loop->code), narrow_bytes)
                         : features[BUILD_NATIVE] == KNOWN_PRESENT,
        .native_vector_bytes =
            report_vector_bytes(report) == narrow_bytes ? narrow_bytes : PREFERRED_WIDENING * narrow_bytes};
    compiling.vector_bytes = compiling.is_native ? compiling.native_vector_bytes : narrow_bytes;
    return compiling;
}
