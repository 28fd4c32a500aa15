/* migrate: --array P --members DV,v,as_float --split all */
/* migrate: --array P --type double --split pos */
/* migrate: --array P --except cold */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct vec { float x, y; };
struct {
    double pos[3], DV[3][3];
    float v[2];
    struct vec spin;
    struct { int a, b[2]; } pair;
    union { float as_float; unsigned as_bits; struct { short low, high; }; };
    struct { bool alive; enum { GAS, STAR } kind; };
    unsigned flag : 3;
    int cold;
#ifdef EXTRA
    long double wide;
#endif
} *P, spare;

static float length(const float *v) { return v[0] + v[1]; }
static void turn(struct vec *v) { v->y = -v->x; }

int main(void) {
    P = calloc(5, sizeof *P);
    for (int i = 0; i < 5; i++) {
        for (int k = 0; k < 3; k++) P[i].pos[k] = P[i].DV[k][2 - k] = i + k; /* becomes: P_SoA.pos[k][i] = P_SoA.DV[k][2 - k][i] */
        P[i].v[1] = P[i].spin.x = i; /* becomes: P_SoA.v[i][1] = P_SoA.spin[i].x */
        turn(&P[i].spin);
        P[i].pair.b[1] = P[i].cold = P[i].flag = i; /* becomes: P_SoA.pair[i].b[1] = P[i].cold = P[i].flag */
        P[i].as_float = i; /* becomes: P_SoA.as_float[i].as_float = i; */
        P[i].alive = i % 2;
        P[i].kind = STAR; /* becomes: P_SoA.kind[i] = STAR; */
    }
    spare = P[1];
    P[1] = P[4];
    P = realloc(P, 50 * sizeof *P);
    P[4] = spare;
    P[0].pair = P[3].pair;
    for (int i = 0; i < 5; i++) {
        __typeof__(P) p = i ? &P[i] : &spare;
        p->as_float += 1;
        printf("%g %g %g %g ", P[i].pos[1], P[i].DV[2][0], length(P[i].v), p->spin.y);
        printf("%d %x %d %d %d %d\n", P[i].pair.b[1], p->as_bits, P[i].high, P[i].alive, P[i].flag, P[i].cold);
#ifdef EXTRA
        printf("%Lg\n", P[i].wide += i);
#endif
    }
    free(P);
    return 0;
}
