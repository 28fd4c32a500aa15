#pragma once

#include <string>

#include "backends/cpp/host/plain_types.hpp"

namespace layc::cpp {

struct ContainerText {
    /// The tree of nodes that <lay/proxy.hpp> describes, and the traits. It belongs beside the accessors, in `detail`.
    std::string support;
    /// The type that host code names.
    std::string declaration;
};

/// Members of traits, the last of them `arena_formats`.
std::string print_arena_formats(const ir::Layout& layout);

/// For a named array type.
ContainerText print_container(const ir::Module& module, std::size_t array_type, const HostNames& names,
                              const PlainTypes& types);

}  // namespace layc::cpp
