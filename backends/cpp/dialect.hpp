// What differs between the kinds of C++ that statements are printed in: types, arithmetic and memory operations.
#pragma once

#include <span>
#include <string>

#include "ir/function.hpp"

namespace layc::cpp {

struct Expression {
    std::string text;
    /// Whether an operator around it could take it apart.
    bool is_compound = false;

    std::string as_operand() const { return is_compound ? "(" + text + ")" : text; }
};

/// Every expression has exactly the type that `type` spells for its value, so that overloads can tell them apart.
class Dialect {
public:
    virtual ~Dialect() = default;

    virtual std::string type(ir::Type type) const = 0;
    /// For a scalar that is no pointer, a constant expression.
    virtual Expression constant(ir::Type type, ir::Bits bits) const = 0;
    /// A pointer to the function's own variable or table of this name.
    virtual Expression address(const std::string& name) const {
        return {"const_cast<void*>(static_cast<const void*>(" + name + "))"};
    }
    /// What stands before a loop that the C++ compiler is not to unroll.
    virtual std::string keep_rolled() const { return {}; }
    /// Any other arithmetic or vector operation, Offset, an access to memory, or a Call. Uses each operand once.
    virtual Expression operation(const ir::Function& function, const ir::Op& op,
                                 std::span<const Expression> operands) const = 0;
};

}  // namespace layc::cpp
