// Names the way that a walk goes, by the known pattern that its differences between successive indices are nearest to.
#pragma once

#include <string_view>

#include "analysis/walks.hpp"

namespace layc::analysis {

enum class Signature {
    ByRow,     ///< along the last axis
    ByColumn,  ///< along any other
    Stencil,   ///< among neighbours in all directions
    ByBlock,   ///< in short runs, each beside the one before
    Diagonal,
    Random,
};

Signature signature_of(const Walk& walk);
std::string_view name_of(Signature signature);

}  // namespace layc::analysis
