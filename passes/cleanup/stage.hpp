#pragma once

namespace layc::passes {

/// How far a function has come, which limits what clean-up may do to it.
enum class Stage {
    /// Races are still to be found, so every access that could take part in one must stay.
    Unchecked,
    Logical,
    /// Arithmetic is in the forms that back ends take, and must stay so.
    Lowered,
};

}  // namespace layc::passes
