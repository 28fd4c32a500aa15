// All that a generated header needs beside its compiled functions.
#ifndef LAY_HOST_HPP
#define LAY_HOST_HPP

#if __cplusplus <= 201703L
#error "headers that layc writes need C++20: compile with -std=c++20"
#endif

#include "lay/call.hpp"
#include "lay/container.hpp"
#include "lay/copy.hpp"
#include "lay/files.hpp"
#include "lay/guarded.hpp"
#include "lay/view.hpp"

#endif
