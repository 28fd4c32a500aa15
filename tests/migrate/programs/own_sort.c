/* migrate: --array P --trust insertion_sort */
#include <stdio.h>
#include <string.h>

static struct halo { double mass; int id; } P[6];

static void insertion_sort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    char *first = base, held[64];
    for (size_t i = 1; i < count; i++) {
        for (char *at = first + i * size; at > first && compare(at - size, at) > 0; at -= size) {
            memcpy(held, at, size);
            memcpy(at, at - size, size);
            memcpy(at - size, held, size);
        }
    }
}

static int by_id(const void *a, const void *b) { return ((const struct halo *) a)->id - ((const struct halo *) b)->id; }

int main(void) {
    for (int i = 0; i < 6; i++) P[i] = (struct halo){i, (i * 5 + 3) % 7};
    printf("%d\n", by_id(&P[0], &P[1]));
    insertion_sort(P, 6, sizeof *P, by_id); /* becomes: P_SoA_call_insertion_sort(&P_SoA, P, 6 */
    for (int i = 0; i < 6; i++) printf("%d %g\n", P[i].id, P[i].mass);
    return 0;
}
