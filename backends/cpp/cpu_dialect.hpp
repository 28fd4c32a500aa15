#pragma once

#include "backends/cpp/dialect.hpp"
#include "ir/machine.hpp"

namespace layc::cpp {

/// Spells operations with the functions of <lay/simd/…>. The namespaces `scalar` and, for a vector target, its own
/// (`avx2`) must be in reach under those names, and a Call needs a variable `context`.
class CpuDialect final : public Dialect {
public:
    explicit CpuDialect(ir::Target target) : machine_{target} {}

    std::string type(ir::Type type) const override;
    Expression constant(ir::Type type, ir::Bits bits) const override;
    Expression operation(const ir::Function& function, const ir::Op& op,
                         std::span<const Expression> operands) const override;

private:
    /// The name of something in the namespace that deals with this type.
    std::string qualified(ir::Type type, std::string_view name) const;
    /// Whether a vector has the lanes of a register of 32-bit ones.
    bool has_all_lanes(ir::Type type) const { return type.lanes == machine_.lanes(); }
    Expression splat(ir::Type type, const Expression& value) const;
    Expression access(const ir::Function& function, const ir::Op& op, std::span<const Expression> operands) const;

    ir::Machine machine_;
};

}  // namespace layc::cpp
