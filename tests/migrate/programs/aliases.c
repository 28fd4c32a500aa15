/* migrate: --array P */
#include <stdio.h>
#include <stdlib.h>

typedef struct { double x, v; } Body;
struct slice { Body *P; int count; };

static Body *create(int count) {
    Body *P = malloc(count * sizeof(Body));
    for (int i = 0; i < count; i++) P[i].x = P[i].v = i; /* stays: P[i].x = P[i].v = i; */
    return P;
}

static void drift(struct slice part) {
    for (int i = 0; i < part.count; i++) part.P[i].x += part.P[i].v;
}

int main(void) {
    Body *P = create(6);
    drift((struct slice){P + 2, 3});
#ifdef EXTRA
    drift((struct slice){P, 6});
#endif
    for (int i = 0; i < 6; i++) printf("%g\n", P[i].x); /* becomes: printf("%g\n", P_SoA.x[i]); */
    free(P);
    return 0;
}
