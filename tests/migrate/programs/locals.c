/* migrate: --array main:P */
/* migrate: --array run:bodies */
#include <stdio.h>
#include <stdlib.h>

struct body { double x, v; };

static void drift(struct body *P, int n) {
#pragma omp parallel for default(none) shared(P, n)
    for (int i = 0; i < n; i++) P[i].x += P[i].v; /* becomes: P_SoA.x[P - P_SoA.AoS + i] += */
}

static double total(const struct body b[], int n) { return n == 0 ? 0 : b->x + total(b + 1, n - 1); }

static double run(int n) {
    struct body *bodies = malloc(n * sizeof *bodies);
    double sum = n > 1 ? run(n - 1) : 0;
#pragma omp parallel for default(none) firstprivate(bodies, n) reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += bodies[i].x = i; /* becomes: bodies_SoA.x[i] = i; */
    sum += total(bodies, n);
    free(bodies);
    return sum;
}

/* flags: -fopenmp */
int main(void) {
    struct body P[] = {{1, 2}, {3, 4}, {5, 6}};
    drift(P, 3);
#ifdef EXTRA
#pragma omp parallel for if (P[0].x > 0) shared(P) /* becomes: if (P_SoA.x[0] > 0) shared(P, P_SoA) */
    for (int i = 0; i < 3; i++) {
#pragma omp atomic
        P[2].x += i;
    }
#endif
    printf("%g %g\n", P[2].x, run(4));
    return 0;
}
