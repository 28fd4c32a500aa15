/* migrate: --array P */
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

struct particle { double pos[2]; int id; float mass; } *P;

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    P = calloc(12, sizeof *P);
    for (int i = 0; i < 12; i++) P[i] = (struct particle){{i, rank}, 100 * rank + i, 1};

    MPI_Sendrecv(P, 2 * sizeof *P, MPI_BYTE, !rank, 0, &P[4], 2 * sizeof *P, MPI_BYTE, !rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE); /* becomes: P_SoA_call_MPI_Sendrecv(&P_SoA, P, */
    MPI_Allreduce(MPI_IN_PLACE, P[3].pos, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    /* Only the ids travel, while the masses change. */
    MPI_Datatype at_id, id_only;
    MPI_Type_create_struct(1, (int[]){1}, (MPI_Aint[]){offsetof(struct particle, id)}, (MPI_Datatype[]){MPI_INT}, &at_id);
    MPI_Type_create_resized(at_id, 0, sizeof *P, &id_only);
    MPI_Type_commit(&id_only);
    MPI_Request requests[2];
    MPI_Irecv(P + 6, 3, id_only, !rank, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(P + 1, 3, id_only, !rank, 1, MPI_COMM_WORLD, requests + 1);
    P[7].mass = 5;
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
#ifdef EXTRA
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, P + 10, sizeof *P, MPI_BYTE, MPI_COMM_WORLD);
#endif
    for (int i = 0; i < 12 && rank == 0; i++) printf("%g %g %d %g\n", P[i].pos[0], P[i].pos[1], P[i].id, P[i].mass);
    free(P);
    return MPI_Finalize();
}
