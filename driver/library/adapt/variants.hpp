// The kernels of one program under other layouts, or counting what they do.
#pragma once

#include <map>
#include <set>

#include "driver/library/program.hpp"
#include "passes/loops/pass_loops.hpp"

namespace layc::driver {

struct Recipe {
    /// By array type, in place of the layouts that the program starts with.
    std::map<int, ir::LayoutPlan> requests;
    /// What to choose layouts and loops by. If empty, the program's own profile.
    std::vector<ir::Counters> counters;
    /// The names of the kernels to keep. If empty, all.
    std::set<std::string> kernels;
    bool is_instrumented = false;
};

/// Checked, and with its layouts.
struct Variant {
    ir::Module module;
    passes::Options options;
    /// If it is instrumented, the zeros that each kernel starts from.
    std::vector<ir::Counters> counters;
};

class Variants {
public:
    /// Of the kernels that the program still has. It must have chosen its layouts, and not be compiled.
    explicit Variants(const Program& program);

    /// Array types have the program's indices. Kernels that have a pass loop are resumable.
    Variant make(const Recipe& recipe) const;

    /// Null if the kernel has none.
    const passes::PassLoop* pass_loop(const std::string& kernel) const;
    bool has_pass_loops() const { return !pass_loops_.empty(); }
    /// Whether the language lets the bits of its results depend on layouts, although it is not `fast`.
    bool rounds_by_layout(const std::string& kernel) const { return rounding_.contains(kernel); }
    /// The named array types that it uses.
    const std::set<int>& types_of(const std::string& kernel) const { return types_.at(kernel); }

    /// The program's types, with the layouts that they start with.
    const std::vector<ir::ArrayType>& first_types() const { return first_types_; }
    /// The request that leaves all open but the storage that shows in values or errors. There is none if values could
    /// change on their way from one such layout to another.
    std::optional<ir::LayoutPlan> opened(int type) const;

private:
    ir::Module written_;
    passes::Options options_;
    std::vector<ir::ArrayType> first_types_;
    std::map<std::string, passes::PassLoop> pass_loops_;
    std::set<std::string> rounding_;
    std::map<std::string, std::set<int>> types_;
};

}  // namespace layc::driver
