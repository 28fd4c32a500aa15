// The compiled functions behind lay::copy.
#pragma once

#include <string>

#include "backends/cpp/host/names.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

/// Of the struct in `detail` that describes a named array type.
std::string traits_name(const HostNames& names, std::size_t array_type);

/// The tags by which <lay/copy.hpp> finds a function that reads this type, and one that writes it.
std::string source_tag(const ir::Module& module, const HostNames& names, int array_type);
std::string target_tag(const ir::Module& module, const HostNames& names, int array_type);

/// An overload of `lay_copy_function` for each function that add_copies made. Given the namespace of those, they are
/// templates, which give way to the overloads of any other header.
std::string print_copies(const ir::Module& module, const HostNames& names, const std::string& fallback_namespace = "");

}  // namespace layc::cpp
