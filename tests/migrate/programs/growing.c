/* migrate: --array P --split all */
#include <stdio.h>
#include <stdlib.h>

static struct star { double pos[2], vel[2], mass; } *P;
static int count;

static void reserve(void) { P = realloc(P, (count + 1) * sizeof *P); }
static struct star *append(void) {
    reserve();
    P[count] = (struct star){{1, 2}, {3, 4}, 5};
    return &P[count++];
}
static struct star *last(void) { return P + count - 1; }
#define FRESH (append(), P + count - 1)

int main(void) {
    for (int i = 0; i < 3; i++) {
        append()->mass = i; /* becomes: (*P_SoA_at_mass(&P_SoA, append())) = i; */
        append()->pos[1] = i;
        last()->vel[0] = i; /* becomes: P_SoA.vel[0][last() - P */
        FRESH->mass += i;
#ifdef EXTRA
        printf("%g\n", (*append()).mass);
#endif
    }
    for (int i = 0; i < count; i++) printf("%g %g %g\n", P[i].pos[1], P[i].vel[0], P[i].mass);
    free(P);
    return 0;
}
