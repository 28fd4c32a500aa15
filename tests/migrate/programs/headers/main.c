#include <stdio.h>
#include <stdlib.h>

#include "particles.h"

extern struct particle *P;

static int shadowed(void)
{
    struct particle own[2], *P = own;
    P[1].ID = 3; /* stays: P[1].ID = 3; */
    return own[1].ID;
}

int main(void)
{
    int i = 0, order[3] = {2, 0, 1};
    struct particle kept;
    fill();
    kept = P[i++];
    P[i++] = P[5];
    P[++i] = kept;
    P[P[order[0]].ID % 7].Mass += i;
    P->Mass = sizeof P[0].Pos + shadowed(); /* becomes: P_SoA.Mass[0] = sizeof P[0].Pos */
    for (i = 0; i < Count; i++) {
        printf("%s %ld %g %g\n", P[i].Name, (long) P[i].ID, energy(&P[i]), i[P].DV[2][1]);
#if defined(EXTRA) && !defined(NEVER)
        kept = P[i];
        printf("%g\n", kept.Charge);
#endif
#if 0
        This is not C, but P[i].Mass is rewritten. /* becomes: but P_SoA.Mass[i] is */
#endif
#ifdef WITH_ABSENT_LIBRARY
#include <absent.h>
        absent_write(ABSENT_FLOAT, P[i].Pos[2]); /* becomes: absent_write(ABSENT_FLOAT, P_SoA.Pos[i][2]); */
#endif
    }
    free(P);
    return 0;
}
