#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

/// Copies one of the module's fragments to the builder's position, and returns what it yields. Arguments are cast.
Values inline_fragment(Builder& builder, std::string_view name, const Values& arguments);

}  // namespace layc::ir
