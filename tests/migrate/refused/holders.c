/* migrate: --array P */
#include <stdio.h>
#include <stdlib.h>

struct body { double x; };
struct system { int count; struct body *P; } a, b;
struct body *favourite;

static struct body *first(struct system *s) { return s->P; } /* refused: returned without the columns */

int main(int n, char **words) {
    struct system *s = &a;
    a.P = malloc(sizeof *a.P);
    b.P = malloc(sizeof *a.P);
    favourite = a.P; /* refused: cannot follow */
    struct body *either = n > 1 ? a.P : b.P;
    either->x = 1; /* refused: which one */
    struct body *moved = s->P;
    s = &b;
    moved->x = 2; /* refused: which one */
    struct body *kept = a.P;
    a.P = b.P;
    b.P = kept; /* refused: which one */
    fwrite(&a, sizeof a, 1, stdout); /* refused: size would change */
    return first(s) == NULL || words == NULL;
}
