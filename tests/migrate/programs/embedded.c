/* migrate: --array cells */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef EXTRA
#define SIZE 5
#else
#define SIZE 3
#endif

typedef struct {
    int step;
    struct cell { double heat, flow[2]; } cells[SIZE];
} Grid;

static Grid first = {1, {{1, {2, 3}}, {4, {5, 6}}}};

static int hotter(const void *a, const void *b) { return (int) (((const struct cell *) b)->heat - ((const struct cell *) a)->heat); }
static void warm(struct cell *c) { c->heat += c->flow[1]; }

static void show(const Grid *grid) {
    for (const struct cell *c = grid->cells; c < grid->cells + SIZE; c++) printf("%g %g\n", c->heat, c->flow[0]);
}

int main(void) {
    Grid copy = first, *fresh = calloc(1, sizeof *fresh);
    copy.cells[2].heat = 9; /* becomes: copy.cells_SoA.heat[2] = 9; */
    warm(&copy.cells[1]);
    fresh->cells[1] = copy.cells[1];
    qsort(copy.cells, SIZE, sizeof(struct cell), hotter);
    memset(first.cells, 0, sizeof(struct cell));
    show(&first);
    show(&copy);
    show(fresh);
    free(fresh);
    return 0;
}
