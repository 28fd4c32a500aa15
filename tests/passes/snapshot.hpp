// A kernel's IR as one pass leaves it, and ways to ask what is in it.
#pragma once

#include <string>
#include <vector>

#include "passes/pipeline.hpp"

namespace layc::tests {

using Ops = std::vector<const ir::Op*>;

class Snapshot {
public:
    /// The statements are the body of a kernel whose parameters and types snapshot.cpp declares.
    Snapshot(std::string_view pass, const std::string& statements, const std::vector<std::string>& layouts = {},
             passes::Options options = {.machine = {ir::Target::Avx2}});

    const ir::Module& module() const { return module_; }
    const ir::Function& function() const { return module_.functions.front(); }

    /// In program order, leaving out whatever is cold.
    Ops hot(ir::Opcode code) const;
    Ops hot_in_loops(ir::Opcode code) const;
    Ops all(ir::Opcode code) const;
    const ir::Op& first(ir::Opcode code) const { return *hot(code).at(0); }
    /// The value of the `let` with this name.
    ir::Value named(const std::string& name) const;
    /// What `layc explain` says of its loops.
    std::string remarks() const;

private:
    ir::Module module_;
};

}  // namespace layc::tests
