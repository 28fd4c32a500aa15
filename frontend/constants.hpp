// Values that are known at compile time.
#pragma once

#include "frontend/workspace.hpp"
#include "ir/module.hpp"

namespace layc::frontend {

typed::Constant make_constant(std::vector<ir::Leaf> leaves);
typed::Constant make_constant(ir::Scalar scalar, ir::Bits bits);
/// Of a scalar.
inline ir::Bits bits_of(const typed::Constant& constant) { return constant->front().default_at(0); }
/// One scalar for each column.
std::vector<ir::Bits> by_column(const std::vector<ir::Record>& records, const ir::DataType& type,
                                const typed::Constant& constant);

/// The value of an expression that uses no variable, or null after an error. It is translated to IR and run, so that
/// it means exactly what it would in a kernel.
typed::Constant evaluate_constant(const typed::Expression& expression, const ir::Module& module, Workspace& workspace);
/// The run error that such an expression stops at, if any. Nothing is reported.
std::optional<std::string> constant_failure(const typed::Expression& expression, const ir::Module& module,
                                            Workspace& workspace);

}  // namespace layc::frontend
