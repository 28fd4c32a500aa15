// All that the host's part of a generated header for CUDA needs.
#pragma once

#include "lay/cuda/arrays.hpp"
#include "lay/host.hpp"
#include "lay/routines.hpp"
#include "lay/simd/scalar.hpp"
