#pragma once

namespace layc::passes {

/// How far a function has come, which limits what clean-up may do to it.
enum class Stage {
    /// Races are still to be found or storage to be applied, so every access that either could concern must stay.
    Unchecked,
    Logical,
    /// Arithmetic is in the forms that back ends take, and must stay so.
    Lowered,
};

}  // namespace layc::passes
