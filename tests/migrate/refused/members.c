/* migrate: --array P --except stays */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct body { double x, y, pos[3], vel[3]; int stays, id; } P[10];
double *const first = &P[0].x; /* refused: static variable */
void external(double *);
static double strided(const double *x, int n, int stride) { double s = 0; for (int i = 0; i < n; i++) s += x[i * stride]; return s; }
static double flat(const double *x, int n) { double s = 0; while (n--) s += *x++; return s; }
static void keep(double **slot, double *x) { *slot = x; }

int main(int n, char **words) {
    double three[3], *kept;
    strided(&P[0].x, n, sizeof *P / sizeof(double)); /* refused: beyond the member */
    strided(P[n].pos, n, sizeof *P / sizeof(double)); /* refused: beyond the member */
    flat(P[0].pos, n); /* refused: beyond the member */
    flat(P[n].pos, 3);
    three[0] = (&P[n].x)[1]; /* refused: beyond the member */
    memcpy(three, &P[n].x, 2 * sizeof(double)); /* refused: beyond the member */
    memset(&P[n].stays, 0, 2 * sizeof(int)); /* refused: beyond the member */
    fwrite(P[n].pos, sizeof(double), 6, stdout); /* refused: beyond the member */
    for (int k = 0; k < 6; k++) P[n].pos[k] = 0; /* refused: beyond the member */
    for (int k = 0; k < 6; k++) three[0] += k < 3 ? P[n].pos[k] : P[n].vel[k - 3];
    external(&P[n].y); /* refused: 'external', whose body is not among the files */
    keep(&kept, &P[n].y); /* refused: stored in memory */
    printf("%td\n", &P[1].x - &P[0].x); /* refused: subtracted */
    printf("%ju\n", (uintmax_t) &P[1].x); /* refused: integer */
    sscanf(words[0], "%lf %d", &P[n].x, &P[n].id);
#ifdef OFF
    ((struct body *) ((char *) &P[n].stays - offsetof(struct body, stays)))->x = 1; /* refused: pointer to an element */
#endif
    return 0;
}
