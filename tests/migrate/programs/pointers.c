/* migrate: --array P */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct body {
    double pos[3], mass;
    struct body *next;
    char name[8];
#ifdef EXTRA
    int visits;
#endif
} Body;

Body *P;
static Body *heaviest;

static void swap(Body *a, Body *b) { Body t = *a; *a = *b; *b = t; }
static void kick(Body *all, int n) { for (int i = 0; i < n; i++) all[i].pos[0] += 1; } /* becomes: P_SoA.pos[all - P + i][0] */
static double either(const Body *b) { return b->mass; } /* becomes: (*P_SoA_at_mass(&P_SoA, b)) */
static Body *find(double mass) { for (Body *p = P; p < P + 6; p++) if (p->mass == mass) return p; return NULL; }
static double dot(const double *a, const double *b, int n) { double s = 0; while (n--) s += *a++ * *b++; return s; }
static void twice(double *x) { *x *= 2; }
static void visit(Body *b) { b->pos[2] -= 1; }
static void *work(void *one) { ((Body *) one)->pos[1] = 42; return NULL; }
static int by_mass(const void *a, const void *b) { return (int) (either(b) - either(a)); }

int main(void) {
    P = calloc(6, sizeof *P);
    if (P == NULL) return 1;
    for (Body *p = P, *end = P + 6; p != end; ++p) {
        p->mass = (double) ((p - P) * 5 % 6);
        p->next = p + 1 < end ? p + 1 : NULL;
        snprintf(p->name, sizeof p->name, "b%d", (int) (p - P) % 10);
        double *x = p->pos;
        for (int k = 0; k < 3; k++) x[k] = k + p->mass;
    }
    Body plain = {.mass = 9}, *list[] = {&P[4], &plain};
    void (*action)(Body *) = visit;
    for (Body *p = P; p; p = p->next) action(p);
    swap(&P[0], P + 3);
    swap(&P[1], &plain);
    kick(P + 2, 3);
    twice(&P[5].mass);
    memcpy(P[2].pos, P[3].pos, sizeof P[2].pos);
    pthread_t thread;
    pthread_create(&thread, NULL, work, &P[4]);
    pthread_join(thread, NULL);
    heaviest = find(4);
    printf("%g %g %g %d\n", either(list[0]), list[1]->mass, heaviest->pos[1], find(99) == NULL);
    qsort(P, 6, sizeof(Body), by_mass);
    for (int i = 0; i < 6; i++) {
#ifdef EXTRA
        Body *p = i % 2 ? &P[i] : &plain;
        printf("%d ", p++->visits += i);
#endif
        printf("%s %g %g\n", P[i].name, either(&P[i]), dot(P[i].pos, P[5 - i].pos, 3));
    }
    Body *old = P;
    P = malloc(2 * sizeof(Body));
    P[1] = old[2];
    printf("%g %g\n", P[1].mass, old[3].mass);
    free(old);
    free(P);
    return 0;
}
