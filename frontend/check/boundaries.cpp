// The `boundary` of an array type.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/declarations.hpp"

namespace layc::frontend {

std::vector<Boundary> Declarations::check_boundaries(const ast::Binding& array, int rank) {
    // In the order of Boundary.
    const std::vector<std::string> words{"periodic", "zero", "clamp"};
    std::vector<Boundary> boundaries;
    for (const ast::Qualifier& written : array.qualifiers) {
        if (written.kind != ast::Qualifier::Kind::Boundary) continue;
        if (!boundaries.empty()) {
            workspace.diagnostics.error(written.location, "there is a 'boundary' already")
                .help("to give each axis its own, write 'boundary(periodic, clamp)'");
            continue;
        }
        for (const ast::Name& name : written.names) {
            const auto word = std::ranges::find(words, name.text);
            // Zero makes no race, so that no other error follows from this one.
            boundaries.push_back(word == words.end() ? Boundary::Zero : static_cast<Boundary>(word - words.begin()));
            if (word != words.end()) continue;
            workspace.diagnostics.error(name.location, fmt::format("unknown boundary '{}'", name.text))
                .help("write 'periodic', 'zero' or 'clamp'");
        }
        if (written.is_per_axis && std::ssize(boundaries) != rank) {
            workspace.diagnostics
                .error(written.location,
                       fmt::format("the array has rank {}, but this list has length {}", rank, boundaries.size()))
                .help("name a boundary for each axis, or one for all without parentheses");
            boundaries = {Boundary::Zero};
        }
        boundaries.resize(rank, Boundary{boundaries.front()});
    }
    return boundaries;
}

void Declarations::refuse_boundaries(const ast::Binding& field) {
    for (const ast::Qualifier& written : field.qualifiers) {
        if (written.kind != ast::Qualifier::Kind::Boundary) continue;
        workspace.diagnostics.error(written.location, "a field cannot have a 'boundary'")
            .help("write it on the array type, as in 'array Grid: Cell[,] boundary clamp;'");
    }
}

}  // namespace layc::frontend
