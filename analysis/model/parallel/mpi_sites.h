/* MPI call sites, summed over ranks and over the copies of one source line. */
#pragma once

#include "analysis/model/run/report.h"
#include "profile/spread.h"

/* A run whose table mpi_calls has one row, of rank 0, for each call, site and communicator size. Covers all
 * ranks, whatever --rank says. Texts are in report->run. The report owns it. */
const struct run *mpi_sites(struct report *report);

/* The same with a row for each rank. */
const struct run *mpi_sites_by_rank(struct report *report);

/* How a site's time differs between all ranks. */
struct spread mpi_site_spread(struct report *report, const struct mpi_calls_row *site);

/* The site with the most time, leaving out MPI_Init and MPI_Finalize; NULL if there is none. */
const struct mpi_calls_row *mpi_heaviest_site(struct report *report);

/* The transfers of a row that are smaller than `bytes`, a power of 4 or INFINITY. */
double mpi_messages_below(const struct mpi_calls_row *row, double bytes);

/* "MPI_Wait in exchange (halo.c:40)". Free it with g_free. */
char *mpi_site_describe(const struct run *run, const struct mpi_calls_row *site);
