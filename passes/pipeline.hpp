#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "ir/list_lengths.hpp"
#include "ir/machine.hpp"
#include "ir/module.hpp"
#include "support/diagnostics.hpp"

namespace layc::ir {
struct Profile;
}

namespace layc::passes {

enum class Vectorize {
    WherePaying,
    /// Every loop that legally can be, which lets small tests reach the vectorizer.
    Always,
    Never,
};

struct Options {
    ir::Machine machine;
    bool checked = true;
    /// Data reduction takes the fewest bits, whatever they cost to decode.
    bool optimizes_size = false;
    /// How the program behaved on real data, for layout selection and selective loops.
    std::shared_ptr<const ir::Profile> profile;
    /// Of the lists in the data that the program is about to get. A profile's lengths come first.
    ir::KnownLengths loaded_lengths;
    Vectorize vectorize = Vectorize::WherePaying;
    /// Runs the verifier after every pass, not just at the end.
    bool verify_each = false;
    /// Called after each pass, for `--print-after`.
    std::function<void(std::string_view pass, const ir::Module&)> after_pass;
    /// If set, the code runs only in this process, and stops with a run error soon after this word becomes non-zero.
    const std::uint64_t* interrupt = nullptr;
};

/// Finishes what the front end began: reports races and resolves every Update. Without errors the module is then
/// logical IR as the interpreter runs it.
void check(ir::Module& module, const Options& options, Diagnostics& diagnostics);

/// Gives every array type its layout, from all kernels together.
void choose_layouts(ir::Module& module, const Options& options);

/// Writes out how leaves are encoded, which is all that the interpreter needs of a layout. Array types without a layout
/// yet get the one they request.
void settle_storage(ir::Module& module, const Options& options);

/// Settles storage, and does the rest that the interpreter needs.
void prepare_to_interpret(ir::Module& module, const Options& options);

/// Settles storage and turns every function of a checked module into memory IR, adding Chunk functions and remarks.
void compile(ir::Module& module, const Options& options);

/// In order, without repeats.
std::vector<std::string_view> pass_names();

}  // namespace layc::passes
