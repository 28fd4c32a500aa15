/* migrate: --array P */
#include <assert.h>
#include <stdio.h>

struct cell { double x, v[2]; int id; };
static struct cell P[4] = {{1, {2, 3}, 4}, {5, {6, 7}, 8}, [3] = {.id = 9}}, Q[2] = {{10, {11, 12}, 13}};

#define X(i) P[i].x               /* becomes: #define X(i) P_SoA.x[i] */
#define FIELD(i, f) (P[i].f)      /* becomes: #define FIELD(i, f) (P_SoA.f[i]) */
#define UNUSED(i) P[(i) + 1].id   /* becomes: #define UNUSED(i) P_SoA.id[(i) + 1] */
#define SQUARE(a) ((a) * (a))
#define ID_OF(array, i) array[i].id
#define ELEMENT(i) P[i]
#define vy v[1]
#define SWAP(a, b) do { struct cell t = a; a = b; b = t; } while (0)
#define SHOW(e) printf("%s = %g\n", #e, e)
#define EACH(p) for (struct cell *p = P; p < P + sizeof P / sizeof *P; p++)
#define SUM(p) ((p)->x + \
                (p)->v[0])
#ifdef EXTRA
#define TRACE(e) printf("%g\n", e)
#define SPEED(i) P[i].v[1]
#else
#define TRACE(e)
#define SPEED(i) P[i].v[0]
#endif

int main(void) {
    X(2) = SQUARE(P[1].x); /* becomes: X(2) = SQUARE(P_SoA.x[1]); */
    FIELD(2, id) = ID_OF(P, 3) + ID_OF(Q, 0); /* becomes: P_SoA.id[3] + ID_OF(Q, 0); */
    FIELD(0, x) += ELEMENT(1).x + P[0].vy;
    SWAP(P[0], P[1]);
    SWAP(Q[0],
         ELEMENT(3));
    SHOW(P[0].x);
    TRACE(P[2].x);
    assert(P[2].x > 0);
    EACH(p) printf("%g %d %g\n", SUM(p), p->id, SPEED(p - P));
    printf("%g\n", SUM(&Q[0]));
    return 0;
}
