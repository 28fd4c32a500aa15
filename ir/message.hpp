#pragma once

#include <string>
#include <vector>

#include "ir/type.hpp"

namespace layc::ir {

/// The format of a lay::Message: `prefix`, then the pieces of text with a value of each type between them.
std::string message_format(const std::string& prefix, const std::vector<std::string>& text,
                           const std::vector<Scalar>& values);

}  // namespace layc::ir
