// All that a header written with --mpi needs. Its transfers of elements work with any header's containers.
#ifndef LAY_MPI_HPP
#define LAY_MPI_HPP

#include "lay/mpi/arguments.hpp"
#include "lay/mpi/arrays.hpp"
#include "lay/mpi/elements.hpp"

#endif
