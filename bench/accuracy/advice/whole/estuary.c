/* build: clang -O3 -march=native -g
 * kind: random-access|tlb-pressure
 * variable: cells
 * The cells are numbered in no spatial order, so each face reads and updates two records far apart in memory.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    ACROSS = 1400,
    ALONG = 2000,
    CELLS = ACROSS * ALONG,
    TIDES = 54
};

struct cell {
    double salinity, inflow, inverse_volume, river;
};

struct face {
    int left, right;
    double exchange;
};

static void *checked(void *block)
{
    if (!block) {
        perror("estuary");
        exit(1);
    }
    return block;
}

/* Gives the number of the cell at each place of the survey grid. */
static int *number_cells(void)
{
    int *number = checked(malloc(CELLS * sizeof *number));
    for (int place = 0; place < CELLS; place++)
        number[place] = place;
#ifndef FIXED
    unsigned long long state = 7;
    for (int place = CELLS - 1; place > 0; place--) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        int other = (int)((state >> 33) % (unsigned)(place + 1)), kept = number[place];
        number[place] = number[other];
        number[other] = kept;
    }
#endif
    return number;
}

static int build_mesh(const int *number, struct cell *cells, struct face *faces)
{
    int count = 0;
    for (int place = 0; place < CELLS; place++) {
        int x = place % ACROSS, y = place / ACROSS;
        cells[number[place]] =
            (struct cell){(x / 9 + y / 7) % 35, 0.0, 1.0 / (2 + x % 3), y < 40 ? 0.01 : 0.0};
        if (x > 0)
            faces[count++] = (struct face){number[place - 1], number[place], 0.2};
        if (y > 0)
            faces[count++] = (struct face){number[place - ACROSS], number[place], 0.3};
    }
    return count;
}

static void exchange_salt(struct cell *cells, const struct face *faces, int count)
{
    for (int f = 0; f < count; f++) {
        struct cell *left = &cells[faces[f].left], *right = &cells[faces[f].right];
        double flux = faces[f].exchange * (left->salinity - right->salinity);
        left->inflow -= flux;
        right->inflow += flux;
    }
}

static void update_cells(struct cell *cells)
{
    for (int c = 0; c < CELLS; c++) {
        cells[c].salinity += cells[c].inverse_volume * (cells[c].inflow - cells[c].river * cells[c].salinity);
        cells[c].inflow = 0.0;
    }
}

int main(int argc, char **argv)
{
    int tides = (int)(TIDES * (argc > 1 ? atof(argv[1]) : 1.0));
    struct cell *cells = checked(malloc(CELLS * sizeof *cells));
    struct face *faces = checked(malloc(2 * CELLS * sizeof *faces));
    int *number = number_cells();
    int count = build_mesh(number, cells, faces);
    for (int tide = 0; tide < tides; tide++) {
        exchange_salt(cells, faces, count);
        update_cells(cells);
    }
    double square = 0.0;
    for (int c = 0; c < CELLS; c++)
        square += cells[c].salinity * cells[c].salinity;
    printf("checksum %.8e\n", square);
    free(number);
    free(faces);
    free(cells);
    return 0;
}
