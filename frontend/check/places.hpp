// Which variable an expression is a part of, and whether two such parts are certainly one.
#pragma once

#include "frontend/typed_tree.hpp"

namespace layc::frontend {

/// The Variable that a chain of fields and indices starts from, or null if it starts from a computed value.
const typed::Expression* root_of(const typed::Expression& expression);
/// Any Variable in the expression, or null.
const typed::Expression* first_variable(const typed::Expression& expression);

struct Place {
    int variable = 0;
    /// Fields and indices, spelled so that equal steps lead to the same part.
    std::vector<std::string> steps;

    /// Whether one is certainly the other or a part of it.
    bool overlaps(const Place& other) const;
};

/// The step of an index that is this immutable variable.
std::string index_step(int variable);
/// For an expression with a root. Indices that read mutable variables are only equal within one `moment`.
Place place_of(const typed::Expression& expression, const typed::Function& function, int moment);

}  // namespace layc::frontend
