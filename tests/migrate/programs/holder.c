/* migrate: --array system.P */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct star { float x[2], mass; };
struct system {
    int count;
    struct star *P;
};

static void push(struct star *p, float by);
static float mass_of(const struct star *p) { return p->mass; }

static struct system *create(int count) {
    struct system *s = malloc(sizeof *s);
    s->P = malloc(count * sizeof(struct star));
    for (s->count = 0; s->count < count; s->count++) {
        s->P[s->count] = (struct star){{1, 2}, s->count + count};
    }
    return s;
}

static void push(struct star *p, float by) { p->x[0] += by * mass_of(p); } /* becomes: push(struct P_SoA_t *p_SoA, struct star *p, float by); */

static void append(struct system *to, const struct system *from) {
    const struct star *source = from->P;
    struct star *larger = realloc(to->P, (to->count + from->count) * sizeof *larger);
    if (!larger) abort();
    to->P = larger;
    memcpy(to->P + to->count, source, from->count * sizeof *source);
    to->count += from->count;
}

int main(void) {
    struct system *both[2] = {create(2), create(3)}, empty = {0, NULL};
    struct system own = {.count = 1, .P = calloc(1, sizeof(struct star))};
    struct star plain = {{0, 0}, 7};
    append(&empty, both[1]);
    append(both[0], &own);
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < both[k]->count; i++) {
            struct star *p = &both[k]->P[i];
            push(p, 2);
#ifdef EXTRA
            p->x[1] = both[k]->P[0].mass; /* becomes: = both[k]->P_SoA.mass[0]; */
#endif
            printf("%g %g %g\n", p->x[0], p->x[1], mass_of(&plain));
        }
        free(both[k]->P);
        free(both[k]);
    }
    free(own.P);
    own.P = empty.P;
    printf("%g\n", own.P[2].mass); /* becomes: own.P_SoA.mass[2] */
    free(own.P);
    return 0;
}
