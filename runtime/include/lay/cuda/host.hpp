// All that the host's part of a generated header for CUDA needs.
#ifndef LAY_CUDA_HOST_HPP
#define LAY_CUDA_HOST_HPP

#include "lay/cuda/arrays.hpp"
#include "lay/host.hpp"
#include "lay/routines.hpp"
#include "lay/simd/scalar.hpp"

#endif
