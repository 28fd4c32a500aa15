/* migrate: --array P */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct body { double x, y; } *P, *Other, fixed[4];
struct job { struct body *first; };
int count;
void external(struct body *), run_job(struct job *);
void *arena(size_t);

#ifdef OFF
#define GET(a) a[0].y
static double LAST(const struct body *a) { return a[count].y; }
#else
#define GET(a) a[0].x
#define LAST(a) a[count].x
#endif

static void replace(struct body **array) { *array = NULL; }
static int peeking(const void *a, const void *b) { return (a < b) + (int) P[0].x; }
static struct body next(void) { struct body b = {count++, 0}; return b; }

int main(void) {
    struct body *spare = Other;
    void *anything[2];
    P = malloc(4 * sizeof *P);
    P = fixed; /* refused: other memory */
    P = spare; /* refused: other memory */
    P = arena(64); /* refused: 'arena' */
    P--; /* refused: moves 'P' */
    replace(&P); /* refused: address of 'P' */
    external(&P[1]); /* refused: 'external', whose body is not among the files */
    struct job job = {P};
    run_job(&job); /* refused: 'run_job' */
    *(double *) ((char *) &P[1] + offsetof(struct body, y)) = 1; /* refused: another type */
    double *flat = (double *) P; /* refused: another type */
    printf("%jd %g\n", (intmax_t) P, flat[3]); /* refused: integer */
    struct body *second = P + 1;
    memcpy(&flat, &second, sizeof flat); /* refused: read here as another type */
    anything[0] = P + 1; /* refused: 'void *' in memory */
    qsort(P, 4, sizeof *P, peeking); /* refused: 'peeking' uses the array itself */
    P[count] = next(); /* refused: affect each other */
    printf("%g\n", GET(P)); /* refused: another expansion */
    printf("%g\n", LAST(P)); /* refused: another expansion */
    printf("%g\n", GET(Other) + LAST(Other));
    struct body *alias = P;
    alias = realloc(alias, 8 * sizeof *P); /* refused: resized */
#pragma omp parallel private(P) /* refused: 'private' */
    P[0].x = 1;
#ifdef WITH_ABSENT_LIBRARY
#include <absent.h>
    absent_write(ABSENT_BYTES, P, 4); /* refused: does not compile here */
#endif
    return 0;
}
