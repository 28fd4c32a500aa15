# It needs a cluster.
# Elsewhere: #SBATCH
if [[ ! -x $BUILD/layc-mpi ]]; then
    echo "Not run: there is no MPI."
    exit
fi
# One machine, over shared memory.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1
export OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none

cp "$ROOT/examples/stencils/heat.lay" .
layc run heat.lay diffuse u=16x16x16 steps=0 --out u=start.npy
@ mpirun -n 8
cmp start.npy end.npy

layc heat.lay --mpi --target scalar -o heat.hpp
layc nbody.lay --mpi --target scalar -o nbody.hpp
cat >main.cpp <<'END'
#include "heat.hpp"
#include "nbody.hpp"

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    @ u.gather(0)
    const int left = 0, right = 0, tag = 1;
    MPI_Comm comm = MPI_COMM_SELF;
    nbody::Bodies bodies(1), leaving(2);
    nbody::Body body{};
    @ lay::mpi::receive
    sending.wait();
    MPI_Finalize();
    return bodies.size() == 3 ? 0 : 1;
}
END
mpicxx -std=c++20 -I"$BUILD/include" main.cpp
mpirun -n 2 ./a.out
