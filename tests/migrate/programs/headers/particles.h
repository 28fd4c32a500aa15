/* migrate: --array P */
/* flags: -std=c89 -Wno-shadow */
#ifndef PARTICLES_H
#define PARTICLES_H

#ifdef EXTRA
#define FLOAT double
#else
#define FLOAT float
#endif

/* becomes: FLOAT (*Pos)[3]; */
/* becomes: FLOAT (*DV)[3][3]; */
extern struct particle {
    FLOAT Pos[3], Mass, DV[3][3]; /* a comment */
#ifndef EXTRA
    short ID;
#elif defined(NEVER)
    char ID;
#else
    long ID;
    FLOAT Charge;
#endif
    const char *Name;
} *P, *Buffer;

extern int Count;

void fill(void);
double energy(const struct particle *p);

#endif
