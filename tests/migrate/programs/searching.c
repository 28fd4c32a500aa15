/* migrate: --array P */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct halo { double mass; int id; } *P;

static int by_id(const void *a, const void *b) { return ((const struct halo *) a)->id - ((const struct halo *) b)->id; }

static void merge(int id) {
    struct halo key = {0, id}, *found = bsearch(&key, P + 1, 3, sizeof *P, by_id);
    struct halo *cleared = memset(&P[0], 0, sizeof *P);
    found->mass += 2;    /* becomes: P_SoA.mass[found - P] += 2; */
    cleared->mass = 0.5; /* becomes: P_SoA.mass[cleared - P] = 0.5; */
}

int main(void) {
    P = calloc(4, sizeof *P);
    for (int i = 0; i < 4; i++) P[i].id = 10 * i;
    merge(20);
#ifdef EXTRA
    merge(30);
#endif
    for (int i = 0; i < 4; i++) printf("%d %g\n", P[i].id, P[i].mass);
    free(P);
    return 0;
}
