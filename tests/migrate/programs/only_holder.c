/* migrate: --array P */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef DIM
#define DIM 3
#endif

struct atom { double pos[3]; pthread_mutex_t lock; char name[8]; };
struct box { int count; struct atom *P; };

static struct atom *nearest(const struct box *box, double x) {
    struct atom *best = NULL;
    for (int i = 0; i < box->count; i++) {
        if (box->P[i].pos[0] <= x) best = &box->P[i]; /* becomes: P_SoA.pos[box->P - P_SoA.AoS + i][0] */
    }
    return best;
}

int main(void) {
    struct box box;
    memset(&box, 0, sizeof box);
    for (int i = 0; i < 4; i++) {
        box.P = realloc(box.P, ++box.count * sizeof *box.P);
        pthread_mutex_init(&box.P[i].lock, NULL);
        strcpy(box.P[i].name, "12 a");
        for (int k = 0; k < DIM; k++) box.P[i].pos[k] = i + k;
    }
#if DIM == 3
    printf("%g\n", nearest(&box, 2.5)->pos[2]);
#else
    printf("%g\n", nearest(&box, 2.5)->pos[0]);
#endif
#ifdef EXTRA
    printf("%ld %s\n", strtol(box.P[1].name, NULL, 10), strtok(box.P[2].name, " "));
#endif
    free(box.P);
    return 0;
}
