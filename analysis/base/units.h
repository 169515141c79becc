/* What a figure measures, and how people read it. CSV and JSON always hold the plain number. */
#pragma once

#define SECONDS_PER_HOUR 3600.0

enum figure_unit {
    UNIT_TEXT,
    UNIT_FUNCTION, /* text: a function's name or a path of them, shortened to fit */
    UNIT_FILE,     /* text: a file's path, shown without its folders */
    UNIT_SOURCE,   /* text: source code, whose spacing is kept */
    UNIT_BASIS,    /* text: set by row_set_basis */
    UNIT_INTEGER,  /* shown with every digit: a rank, a line, a number of threads */
    UNIT_COUNT,    /* 3.68 G */
    UNIT_NUMBER,   /* 0.125 */
    UNIT_SECONDS,  /* 12.3 ms */
    UNIT_BYTES,    /* 1.5 MiB */
    UNIT_RATIO,    /* 0.123 shows as 12.3 % */
    UNIT_CHANGE,   /* -0.123 shows as -12.3 %, and 0.5 as +50.0 % */
    UNIT_FACTOR,   /* 1.85x */
    UNIT_BYTES_PER_SECOND,
    UNIT_GFLOPS, /* the value is in GFLOP/s */
    UNIT_JOULES,
    UNIT_WATTS
};

static inline int unit_is_text(enum figure_unit unit)
{
    return unit < UNIT_INTEGER;
}

/* The base unit as the summary's `unit` column spells it: "s", "bytes", "ratio", "count". */
const char *unit_name(enum figure_unit unit);

struct readable {
    char text[32];
};

/* `value` with three significant digits and its unit; "unknown" for NAN. */
struct readable readable(double value, enum figure_unit unit);

/* For use as an argument of printf: the text lives until the end of the statement. */
#define READABLE(value, unit) (readable((value), (unit)).text)
