#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace layc {

/// The known name that `name` is most likely a slip for, if any is close.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& known);

}  // namespace layc
