/* migrate: --array P */
#include <stdlib.h>
#include <string.h>

struct body { double pos[3], vel[3]; } *P;

static void enlarge(int count) {
    struct body *old = P;
    double *early = P[1].pos; /* refused: gets a new block */
    double *finished = P[1].vel;
    finished[0] = 1;
    P = calloc(2 * count, sizeof *P);
    double *late = old[1].vel;
    early[0] = late[0];
    memcpy(P, old, count * sizeof *P);
    free(old);
}

int main(void) {
    P = calloc(4, sizeof *P);
    enlarge(4);
    free(P);
    return 0;
}
