#include "analysis/model/calls/io_names.h"

#define FORTIFIED "(_chk|_2)?$"
#define WIDE_OFFSETS "(64)?"

/* A return type may come first. */
#define STD "^(.* )?std::(__cxx11::|__1::)?"
#define MEMBER "(<.*>)?::"

enum io_home {
    IN_LIBC,
    ANYWHERE, /* the library may be linked statically, or be a template */
    AS_MODULE /* the pattern is for a library's file, all of which does this work */
};

/* The first match decides. */
static const struct io_name {
    enum io_work work;
    enum io_home home;
    const char *pattern;
} known[] = {
    {IO_FORMAT, IN_LIBC, "^(IO_)?(isoc[0-9]+_)?v?([fd]?w?printf|f?w?scanf)" FORTIFIED},
    {IO_CONVERT, IN_LIBC, "^(IO_)?(isoc[0-9]+_)?v?((sn?|as|sw)printf|sw?scanf)(_internal)?" FORTIFIED},
    {IO_CONVERT, IN_LIBC,
     "^(isoc[0-9]+_)?((str|wcs)to(d|f|ld|f32|f64|f128|u?ll?|u?q)(_l)?(_internal)?|ato(f|i|ll?)|strfrom.*|"
     "q?[efg]cvt(_r)?)$"},
    {IO_TRANSFER, IN_LIBC,
     "^(IO_)?(f(read|write|flush)|f?(get|put)(w?[cs]|w?char)|unget(w?c)|get(line|delim)|[gp]etw)(_unlocked)"
     "?" FORTIFIED},
    {IO_TRANSFER, IN_LIBC,
     "^(IO_)?(f(d|re)?open|fclose|tmpfile|f(seek|tell)o?|f[gs]etpos|rewind|w?(over|under|u)flow|flush_all.*|"
     "cleanup|file_(write|read|seek|close|stat))" WIDE_OFFSETS "$"},
    {IO_TRANSFER, IN_LIBC,
     "^(p?(read|write)v?(64)?(v?2)?|open(at)?|creat|close|lseek|f(data)?sync|sync(fs|_file_range)?|msync|"
     "f?truncate|(posix_)?fallocate|posix_fadvise|[fl]?x?stat(at|x|fs|vfs)?|f?access(at)?|(unlink|rename|"
     "mkdir)(at2?)?|"
     "remove|rmdir|(open|read|close|scan)dir|getdents|mko?stemps?|flock|lockf|sendfile|copy_file_range|"
     "splice|fcntl|aio_(read|write|suspend|fsync)|lio_listio)" WIDE_OFFSETS FORTIFIED},
    {IO_TRANSFER, ANYWHERE,
     STD "((basic_filebuf|__basic_file|basic_[io]?fstream|basic_[io]stream|[io]stream)" MEMBER
         "(overflow|underflow|xs[gp]etn.*|open|close|sync|seek.*|read|write|flush|_M_convert_to_external)$|"
         "basic_[io]?fstream" MEMBER ")"},
    {IO_CONVERT, ANYWHERE,
     STD "((basic_[io]stream|i?o?stream|num_(put|get))" MEMBER
         "|(__ostream_insert|endl|getline|__convert_to_v)\\b)"},
    {IO_TRANSFER, ANYWHERE,
     "^(_gfortran_st_(open|close|flush|rewind|backspace|endfile|inquire|wait.*)|_gfortran_flush.*|"
     "for_(open|close|flush|rewind)(_.*)?)$"},
    {IO_STATEMENT, ANYWHERE,
     "^(_gfortran_(st_(read|write)|transfer_)|for_(read|write)_(seq|dir|int)|_FortranAio|f90io_)"},
    {IO_TRANSFER, ANYWHERE,
     "^(P?MPI_File_|H5[A-Z]{1,2}(open|create|read|write|close|flush)|(nc|ncmpi|nf|nf90)_(get|put)_var)"},
    {IO_TRANSFER, AS_MODULE, "^lib(hdf5|netcdf|pnetcdf|adios|cgns|silo|cfitsio|aio\\.|uring)"},
};

struct io_names {
    GRegex *patterns[G_N_ELEMENTS(known)];
};

struct io_names *io_names_create(void)
{
    struct io_names *names = g_new(struct io_names, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        names->patterns[i] = g_regex_new(known[i].pattern, G_REGEX_RAW, 0, NULL);
    return names;
}

void io_names_destroy(struct io_names *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        g_regex_unref(names->patterns[i]);
    g_free(names);
}

enum io_work io_names_find(const struct io_names *names, const struct named_place *place, const char *name)
{
    /* A wrapper of spot's stands for libc's function. */
    bool is_libcs = place_is_in_libc(place) || place->module_kind == MODULE_SPOT;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        const char *text = known[i].home == AS_MODULE ? place->module : name;
        if (text && (known[i].home != IN_LIBC || is_libcs) &&
            g_regex_match(names->patterns[i], text, 0, NULL))
            return known[i].work;
    }
    return IO_NONE;
}
