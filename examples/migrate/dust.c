/* Dust that settles in a box. Each step needs two of a grain's members, and pays for all of them.
 *
 *     layc migrate --array P dust.c | patch -p1
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct grain {
    double height, speed;
    double place[2], spin[3];
    double mass, radius, temperature;
#ifdef CHARGED
    double charge;
#endif
    long id;
};

static struct grain *P;
static int count = 1 << 21;

static void scatter(void)
{
    P = calloc(count, sizeof *P);
    if (P == NULL) abort();
    for (int i = 0; i < count; i++) {
        struct grain *p = &P[i];
        p->id = i;
        p->height = 1 + i % 97;
        p->speed = -(i % 13);
        p->mass = p->radius = 1 + i % 5;
    }
}

static void settle(double dt)
{
    for (int i = 0; i < count; i++) {
        P[i].speed -= (9.81 + 0.1 * P[i].speed) * dt;
        P[i].height += P[i].speed * dt;
    }
}

/* The last grain takes the place of each that has landed. */
static void sweep(void)
{
    for (int i = count - 1; i >= 0; i--) {
        if (P[i].height < 0) P[i] = P[--count];
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) count = atoi(argv[1]);
    scatter();
    clock_t start = clock();
    for (int step = 0; step < 50; step++) settle(0.01);
    fprintf(stderr, "kernel time: best %.3f ms\n", 1000.0 * (clock() - start) / CLOCKS_PER_SEC);
    sweep();

    double energy = 0;
    for (int i = 0; i < count; i++) energy += P[i].mass * (9.81 * P[i].height + P[i].speed * P[i].speed / 2);
    printf("%d grains in the air, with an energy of %.17g\n", count, energy);
    free(P);
    return 0;
}
