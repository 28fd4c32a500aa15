#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "ir/function.hpp"

namespace layc::cpp {

/// What a function is called in C++. A kernel's name alone could be a keyword or a macro.
std::string identifier_of(const ir::Function& function);

/// Names for the variables and labels of one function. Each is the user's, as far as it can be, with a number at the
/// end and no capital at the start, which no keyword and no standard macro has.
class VariableNames {
public:
    /// None of the names will be one of `taken`, which must outlive this.
    explicit VariableNames(const std::unordered_set<std::string>& taken) : taken_(taken) {}

    /// `vel.x` gives `vel_x_1`, then `vel_x_2`. If it has no letters, `otherwise` stands in for it.
    std::string fresh(std::string_view wanted, std::string_view otherwise = "t");

private:
    const std::unordered_set<std::string>& taken_;
    std::unordered_map<std::string, int> counts_;
};

}  // namespace layc::cpp
