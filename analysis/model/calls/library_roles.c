#include "analysis/model/calls/library_roles.h"

#include "analysis/base/slots.h"

#include <string.h>

/* A library is the application if the executable hands it this share of the work, and if that passes through
 * so many times more of its functions than of the executable's. */
#define APPLICATION_SHARE 0.9
#define APPLICATION_FUNCTIONS_FACTOR 4

/* What follows the name proper, as in libfoo-1.2.so.3 and _core.cpython-311-x86_64-linux-gnu.so. */
#define VERSION_SUFFIX "(?<=.)(-[0-9][0-9.]*|\\.cpython-.*|\\.abi3)?\\.so(\\..*)?$"

#define INTERPRETER "^(lib)?(python|pypy|perl|ruby|lua|tcl|julia|octave|R$)"

/* By the start of the file's name; the first match decides. */
static const struct {
    const char *name, *prefixes;
} familiar_names[] = {
    {"libc", "libc. libc- libpthread libdl. libdl- librt. librt- ld- ld64. linux-vdso"},
    {"libm", "libm. libm- libmvec"},
    {"Fortran runtime", "libgfortran libflang libFortran libifcore"},
    {"FFTW", "libfftw"},
    {"OpenBLAS", "libopenblas libscipy_openblas"},
    {"MKL", "libmkl"},
    {"BLIS", "libblis"},
    {"ATLAS", "libatlas libsatlas libtatlas"},
    {"Cray LibSci", "libsci_"},
    {"ArmPL", "libarmpl"},
    {"BLAS", "libblas. libblas64. libcblas"},
    {"LAPACK", "liblapack"},
    {"ScaLAPACK", "libscalapack"},
    {"ELPA", "libelpa"},
    {"ARPACK", "libarpack libparpack"},
    {"GSL", "libgsl"},
    {"PETSc", "libpetsc"},
    {"hypre", "libHYPRE"},
    {"MUMPS", "libsmumps libdmumps libcmumps libzmumps libmumps"},
    {"SuperLU", "libsuperlu"},
    {"METIS", "libmetis libparmetis"},
    {"Kokkos", "libkokkos libtrilinos_kokkos"},
    {"TBB", "libtbb"},
    {"CUDA", "libcuda"},
    {"HDF5", "libhdf5"},
    {"NetCDF", "libnetcdf libpnetcdf"},
    {"zlib", "libz."},
    {"NumPy", "_multiarray_umath _umath_linalg _pocketfft_"},
};

/* A system may install one of these under the plain names of BLAS and LAPACK. */
static const char *const blas_providers[] = {"OpenBLAS", "MKL", "BLIS", "ATLAS"};

struct libraries {
    GHashTable *by_name;   /* owns them */
    GHashTable *by_module; /* slots of struct library * */
};

static const char *file_of(const struct run *run, const struct modules_row *module)
{
    return without_folders(run_text(run, module->path));
}

static const char *name_in_table(const char *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(familiar_names); i++) {
        g_auto(GStrv) prefixes = g_strsplit(familiar_names[i].prefixes, " ", -1);
        for (char **prefix = prefixes; *prefix; prefix++)
            if (g_str_has_prefix(file, *prefix))
                return familiar_names[i].name;
    }
    return NULL;
}

static bool has_file(const struct run *run, const char *prefix)
{
    FOR_EACH_ROW (run, modules, module)
        if (g_str_has_prefix(file_of(run, module), prefix))
            return true;
    return false;
}

/* The names that depend on which other files are loaded. */
struct providers {
    const char *mpi, *blas;
};

static struct providers find_providers(const struct run *run)
{
    struct providers providers = {.mpi = has_file(run, "libopen-pal") ? "Open MPI"
                                         : has_file(run, "libmpich")  ? "MPICH"
                                                                      : "MPI"};
    FOR_EACH_ROW (run, modules, module) {
        const char *name = module->is_main ? NULL : name_in_table(file_of(run, module));
        for (size_t i = 0; name && i < G_N_ELEMENTS(blas_providers); i++)
            if (g_str_equal(name, blas_providers[i]))
                providers.blas = name;
    }
    return providers;
}

/* NULL if it is not well known. */
static const char *familiar_name(const struct run *run, const struct modules_row *module,
                                 struct providers providers)
{
    if (module->is_main)
        return NULL;
    if (module->kind == MODULE_MPI || module->kind == MODULE_OPENMP)
        return module->kind == MODULE_MPI ? providers.mpi : "OpenMP runtime";
    const char *name = name_in_table(file_of(run, module));
    bool is_generic = g_strcmp0(name, "BLAS") == 0 || g_strcmp0(name, "LAPACK") == 0;
    return is_generic && providers.blas ? providers.blas : name;
}

static char *name_without_version(const char *file)
{
    static GRegex *suffix;
    if (!suffix)
        suffix = g_regex_new(VERSION_SUFFIX, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(suffix, *file ? file : "(unknown)", -1, 0, "", 0, NULL);
}

bool path_frame_step_out(const struct run *run, struct path_frame *frame)
{
    const struct paths_row *call = frame->path ? FIND_ROW(run, paths, .path = frame->path) : NULL;
    if (call)
        *frame = (struct path_frame){call->code, call->parent};
    return call;
}

/* What tells whether a library is the application. */
struct candidate {
    double handed_ns;
    unsigned functions;
};

static struct library *library_in(const struct libraries *all, uint64_t code)
{
    struct library **library = FIND_SLOT(all->by_module, code_module(code));
    return library ? *library : NULL;
}

/* The library to which the executable, or else the start of the thread, handed a sample's work. */
static struct library *find_receiver(const struct libraries *all, const struct run *run,
                                     struct path_frame frame, bool *has_program)
{
    struct library *receiver = NULL;
    do {
        struct library *library = library_in(all, frame.code);
        *has_program = library && library->is_program;
        if (library && !*has_program && !library->is_libc)
            receiver = library;
    } while (!*has_program && path_frame_step_out(run, &frame));
    return receiver;
}

static void count_functions(const struct libraries *all, const struct run *run, struct path_frame frame,
                            GHashTable *candidates, GHashTable *seen)
{
    for (bool is_new = true; is_new;) {
        const struct library *library = library_in(all, frame.code);
        uint64_t function = place_of_code(run, frame.code).function_id;
        if (library && !(*SLOT(seen, uint64_t, function, 0))++)
            SLOT(candidates, struct candidate, library->is_program ? 0 : (uintptr_t)library)->functions++;
        is_new = !(*SLOT(seen, uint64_t, 0, frame.path))++ && path_frame_step_out(run, &frame);
    }
}

/* NULL if the executable is the application itself. */
static struct library *find_application(const struct libraries *all, const struct run *run)
{
    g_autoptr(GHashTable) candidates = slots_create();
    g_autoptr(GHashTable) seen = slots_create();
    struct library *best = NULL;
    double work_ns = 0, most_ns = 0;
    FOR_EACH_ROW (run, samples, sample) {
        struct path_frame frame = {sample->code, sample->path};
        if (sample->activity != ACTIVITY_WORK)
            continue;
        count_functions(all, run, frame, candidates, seen);
        bool has_program;
        struct library *receiver = find_receiver(all, run, frame, &has_program);
        bool is_candidate = receiver && receiver->is_caller;
        work_ns += has_program || is_candidate ? (double)sample->time_ns : 0;
        if (!is_candidate)
            continue;
        struct candidate *candidate = SLOT(candidates, struct candidate, (uintptr_t)receiver);
        candidate->handed_ns += (double)sample->time_ns;
        if (candidate->handed_ns > most_ns) {
            most_ns = candidate->handed_ns;
            best = receiver;
        }
    }
    bool is_application = best && most_ns >= APPLICATION_SHARE * work_ns &&
                          SLOT(candidates, struct candidate, (uintptr_t)best)->functions >=
                              APPLICATION_FUNCTIONS_FACTOR * SLOT(candidates, struct candidate, 0)->functions;
    return is_application ? best : NULL;
}

/* Until the application is known, `is_caller` marks all that might be the user's code. */
static void assign_roles(struct libraries *all, const struct run *run)
{
    struct library *application = find_application(all, run);
    if (application)
        application->is_program = true;
    g_autoptr(GList) list = g_hash_table_get_values(all->by_name);
    bool is_interpreted = false;
    for (const GList *item = list; item; item = item->next) {
        const struct library *library = item->data;
        is_interpreted |=
            library->is_program && g_regex_match_simple(INTERPRETER, library->name, G_REGEX_RAW, 0);
    }
    for (const GList *item = list; item; item = item->next) {
        struct library *library = item->data;
        library->is_caller = library->is_program || (is_interpreted && library->is_caller);
    }
}

static void *create_libraries(struct report *report)
{
    const struct run *run = report->run;
    struct libraries *all = g_new(struct libraries, 1);
    *all = (struct libraries){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), slots_create()};
    struct providers providers = find_providers(run);
    FOR_EACH_ROW (run, modules, module) {
        if (!module->module || module->kind == MODULE_SPOT)
            continue;
        const char *familiar = familiar_name(run, module, providers);
        g_autofree char *name = familiar ? g_strdup(familiar) : name_without_version(file_of(run, module));
        struct library *library = g_hash_table_lookup(all->by_name, name);
        if (!library) {
            enum module_kind kind =
                module->kind < MODULE_SPOT ? (enum module_kind)module->kind : MODULE_PROGRAM;
            library = g_new(struct library, 1);
            *library = (struct library){.name = name,
                                        .kind = kind,
                                        .is_caller = !familiar && kind == MODULE_PROGRAM,
                                        .is_libc = g_strcmp0(familiar, "libc") == 0};
            g_hash_table_insert(all->by_name, g_steal_pointer(&name), library);
        }
        library->is_program |= module->is_main != 0;
        *SLOT(all->by_module, struct library *, module->module) = library;
    }
    assign_roles(all, run);
    return all;
}

static void destroy_libraries(void *data)
{
    struct libraries *all = data;
    g_hash_table_unref(all->by_name);
    g_hash_table_unref(all->by_module);
    g_free(all);
}

const struct library *library_at(struct report *report, uint64_t code)
{
    static const struct model_kind kind = {create_libraries, destroy_libraries};
    return library_in(report_model_of_whole(report, &kind), code);
}
