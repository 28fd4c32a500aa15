#pragma once

#include <string>

#include "passes/pipeline.hpp"

namespace layc::testing {

inline const passes::Options avx512{.machine = {ir::Target::Avx512}};
inline const passes::Options least_size{.machine = {ir::Target::Avx512}, .optimizes_size = true};

/// The program may use the records Vec, Body, Padded, Wide and Trace.
ir::Module checked(const std::string& program);
ir::Module with_layouts(const std::string& program, const passes::Options& options = avx512);
/// The layout of the program's first array type, on one line.
std::string choice(const std::string& program, const passes::Options& options = avx512);
std::string explanation(const std::string& program, const passes::Options& options = avx512);
void check_holds(const std::string& text, std::initializer_list<const char*> pieces);

}  // namespace layc::testing
