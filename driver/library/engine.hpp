#pragma once

#include <variant>

#include "driver/library/adapt/adapter.hpp"
#include "driver/library/conversion.hpp"
#include "driver/library/live_array.hpp"
#include "driver/library/value.hpp"

namespace layc::driver {

/// Calls the kernels of a program on live arrays, and may adapt their layouts as it does. Several threads may call at
/// once, if none changes an array that another uses.
class Engine {
public:
    struct Call {
        const ir::Kernel& kernel;
        /// One for each parameter. An array is of one of the engine's kinds for its type.
        std::vector<std::variant<Value*, LiveArray*>> arguments;
        Value* result = nullptr;
        std::FILE* output = stdout;
        /// Of calls like this one, if that is known.
        std::optional<std::int64_t> more_to_come;
    };

    /// Compiles the kernels of a program that has chosen its layouts.
    Engine(const Program& program, int threads, std::optional<AdaptOptions> adapt);

    /// By the program's array types: what they start as, and what new arrays had better be.
    const ArrayKinds& first_kinds() const { return first_->kinds; }
    std::shared_ptr<const ArrayKind> current_kind(int type) const;
    /// If it adapts.
    const Variants& variants() const { return *variants_; }

    /// A run error throws LocatedError.
    void call(const Call& call);

    using Wanted = std::vector<std::pair<LiveArray*, std::shared_ptr<const ArrayKind>>>;
    /// Gives all the arrays these kinds, or throws Error and changes none. The answer is their contents.
    std::vector<std::shared_ptr<LiveArray::Contents>> convert(const Wanted& arrays);

private:
    class Steps;

    const passes::PassLoop* pass_loop(const ir::Kernel& kernel) const;

    Sources sources_;
    ir::Machine machine_;
    int threads_;
    std::optional<Variants> variants_;
    std::shared_ptr<const Build> first_;
    std::optional<Adapter> adapter_;
    std::mutex converting_;
    /// From a kind to a kind, for the leaves that are kept.
    std::map<std::tuple<std::shared_ptr<const ArrayKind>, std::shared_ptr<const ArrayKind>, std::vector<bool>>,
             Conversion>
        conversions_;
};

}  // namespace layc::driver
