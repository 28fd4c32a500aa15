/* migrate: --array P */
/* migrate: --array Q --members key */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item {
    char tag;
    double weight;
#ifdef EXTRA
    short extra;
#endif
    int key;
};
static struct item *P, *Q;
static size_t count;

static void *xmalloc(size_t n) { void *p = malloc(n ? n : 1); if (!p) abort(); return memset(p, 0, n); }
static void *xrealloc(void *p, size_t n) { p = realloc(p, n); if (!p) abort(); return p; }
static void xfree(void *p) { free(p); }
static void transfer(void *x, size_t n, FILE *f, int reads) { if ((reads ? fread(x, n, 1, f) : fwrite(x, n, 1, f)) != 1) abort(); }
static unsigned checksum(const void *x, size_t n) { const unsigned char *b = x; unsigned s = 0; while (n--) s = 3 * s + *b++; return s; }
static int by_key(const void *a, const void *b) { return ((const struct item *) a)->key - ((const struct item *) b)->key; }

static struct item *load(const char *path, size_t *n) {
    FILE *f = fopen(path, "rb");
    if (fread(n, sizeof *n, 1, f) != 1) abort();
    struct item *items = malloc(*n * sizeof *items);
    if (fread(items, sizeof *items, *n, f) != *n) abort();
    items[0].weight = -1;
    fclose(f);
    return items;
}

static int grow(size_t n) {
    struct item *larger = realloc(P, n * sizeof *P);
    if (!larger) return 0;
    memset(larger + count, 0, (n - count) * sizeof *P);
    larger[count].key = 77;
    P = larger;
    count = n;
    return 1;
}

static void reverse(void) {
    struct item *reversed = xmalloc(count * sizeof *P);
    for (size_t i = 0; i < count; i++) reversed[i] = P[count - 1 - i];
    xfree(P);
    P = reversed;
    reversed[1].weight += 0.5;
}

static void show(void) {
    for (size_t i = 0; i < count; i++) printf("%d:%g ", P[i].key, P[i].weight);
    printf("%u\n", checksum(P, count * sizeof *P));
}

int main(void) {
    volatile size_t huge = SIZE_MAX / 4 / sizeof *P;
    for (size_t i = 0; i < 6; i++) {
        grow(count + 1);
        P[i].key += (int) (i * 5 % 7);
        P[i].weight = (double) i;
    }
    printf("%d\n", grow(huge));
    qsort(P, count, sizeof *P, by_key); /* becomes: P_SoA_call_qsort(&P_SoA, P, count, sizeof *P, by_key); */
    struct item wanted = {.key = 80}, *found = bsearch(&wanted, P, count, sizeof *P, by_key);
    printf("%g %d\n", found->weight, (int) (found - P));
    memmove(&P[1], P, 3 * sizeof *P);
    memset(P + 5, 0, sizeof *P);
    reverse();
    show();

    FILE *f = fopen("items.out", "w+b");
    fwrite(&count, sizeof count, 1, f);
    transfer(P, count * sizeof(struct item), f, 0);
    fseek(f, sizeof count, SEEK_SET);
    size_t at = 3;
    while (at > 0 && fread(&P[--at], sizeof *P, 1, f) == 1) P[at].key++;
    P = xrealloc(P, 8 * sizeof *P);
    transfer(&P[count], 2 * sizeof *P, f, 1);
    count = 8;
    fclose(f);
    show();

    if (posix_memalign((void **) &Q, 64, 2 * sizeof *Q)) return 1;
    memcpy(Q, P + 2, 2 * sizeof *P);
    free(P);
    P = load("items.out", &count);
    P[2] = Q[1];
    printf("%d\n", Q[0].key); /* becomes: Q_SoA.key[0] */
    show();
    free(Q);
    free(P);
    return 0;
}
