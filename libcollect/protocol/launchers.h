/* The variables by which launchers tell a process its rank. Children and later launchers inherit them. */
#pragma once

/* Where the name of one launch is found. */
enum launch_naming {
    NAMED_BY_VARIABLES,
    NAMED_BY_HYDRA, /* its variable, or the command line of its proxy */
    NAMED_BY_STEP   /* Slurm's job and step */
};

struct launcher {
    const char *rank_variable, *size_variable; /* the second may be unset */
    enum launch_naming naming;
    const char *name_variables[4]; /* ends with NULL */
};

/* Those that run inside others come first. Ends with an entry of zeros. */
extern const struct launcher launchers[];

/* The rank by the first launcher whose variable is set, or NULL. */
const char *launchers_rank(void);
