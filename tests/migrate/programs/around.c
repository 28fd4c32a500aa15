/* migrate: --array P --around advance */
#include <stdio.h>
#include <stdlib.h>

struct body { double x, v; };
struct body *P;

static double speed(int i) { return P[i].v; }

static int advance(int steps) {
    if (steps == 0) return 0;
    for (int i = 0; i < 4; i++) P[i].x += speed(i); /* becomes: P_SoA.x[i] += speed(i); */
#ifdef EXTRA
    P[0] = P[3];
#endif
    return 1 + advance(steps - 1);
}

int main(void) {
    P = calloc(4, sizeof *P);
    for (int i = 0; i < 4; i++) P[i].v = i + 1; /* stays: P[i].v = i + 1; */
    printf("%d\n", advance(3));
    P[1].v = 10;
    advance(1);
    const double *flat = (const double *) P, *x = &P[0].x;
    for (int i = 0; i < 4; i++) printf("%g %g %g\n", x[2 * i], flat[2 * i + 1], speed(i));
    free(P);
    return 0;
}
