#include <stdlib.h>

#include "particles.h"

struct particle *P, *Buffer;
int Count = 7;

double energy(const struct particle *p) { return p->Mass * (*p).Pos[1]; }

void fill(void)
{
    int i, j;
    size_t bytes;
    if (!(P = malloc(bytes = Count * sizeof(struct particle)))) exit(1);
    for (i = 0; i < Count; i++) {
        P[ i ].Mass = i + bytes; /* becomes: P_SoA.Mass[ i ] = i + bytes; */
        (P + i)->ID = 100 - i;   /* becomes: P_SoA.ID[i] = 100 - i; */
        P[i].Name = "dust";
        for (j = 0; j < 9; j++) P[i].Pos[j % 3] = P[i].DV[j / 3][j % 3] = i * j;
#ifdef EXTRA
        P[i].Charge = -P[i /* the same */].Mass; /* becomes: P_SoA.Charge[i] = -P_SoA.Mass[i */
#endif
    }
}
