#pragma once

#include "backends/cpp/cpu_dialect.hpp"

namespace layc::cuda {

/// Spells operations with the functions of <lay/cuda/kernel.cuh>, whose namespace `scalar` must be in reach under that
/// name. A Call needs a variable `context`.
class DeviceDialect final : public cpp::Dialect {
public:
    std::string type(ir::Type type) const override;
    cpp::Expression constant(ir::Type type, ir::Bits bits) const override;
    cpp::Expression address(const std::string& name) const override {
        return {"::lay::cuda::address_of(" + name + ")"};
    }
    std::string keep_rolled() const override { return "LAY_ROLLED "; }
    cpp::Expression operation(const ir::Function& function, const ir::Op& op,
                              std::span<const cpp::Expression> operands) const override;

private:
    /// Scalar arithmetic has the same names on both.
    cpp::CpuDialect plain_{ir::Target::Scalar};
};

}  // namespace layc::cuda
