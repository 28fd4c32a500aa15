// Functions with every name looked up and every conversion written out: what the checker hands to the emitter.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/operation.hpp"
#include "ir/data.hpp"

namespace layc::frontend {
struct Literal;
}

namespace layc::frontend::typed {

struct Type {
    enum class Kind {
        Error,  ///< fits everywhere, so that one mistake gives one message
        Nothing,
        String,
        Integer,  ///< Integer and Real are literals, or fixed arrays of them, that no context has given a type yet
        Real,
        Data,
        Array,
    };

    Kind kind = Kind::Error;
    /// Of an Array, its element. Of an Integer or Real, what it is without a context.
    ir::DataType data;
    int rank = 0;
    /// Index into the module's array types, if it is a named one.
    std::optional<int> array_type;

    static Type of(ir::DataType data) { return {Kind::Data, std::move(data)}; }
    static Type of(ir::Scalar scalar) { return {Kind::Data, {scalar}}; }

    bool is_error() const { return kind == Kind::Error; }
    bool is_array() const { return kind == Kind::Array; }
    bool is_untyped() const { return kind == Kind::Integer || kind == Kind::Real; }
    bool is_value() const { return kind == Kind::Data || is_untyped(); }
    bool is_scalar() const { return is_value() && !data.record && data.extents.empty(); }
    bool is_integer() const { return is_scalar() && ir::is_integer(data.scalar); }
    bool operator==(const Type&) const = default;
};

/// The leaves of a value, whose `defaults` hold it.
using Constant = std::shared_ptr<const std::vector<ir::Leaf>>;

struct Function;

struct Expression {
    enum class Kind {
        Invalid,
        Literal,      ///< literal. Like everything untyped, it never reaches the emitter
        Constant,     ///< constant
        String,       ///< text
        Variable,     ///< index
        Member,       ///< (record) its `leaf_count` leaves from `index` on
        Index,        ///< (array, indices...) text: what the source calls the array
        Operator,     ///< operation (operands...)
        Convert,      ///< (scalar)
        Spread,       ///< (scalar) in every leaf of the type
        Conditional,  ///< (condition, then, otherwise)
        Record,       ///< (fields...) slots
        FixedArray,   ///< (elements...)
        Call,         ///< callee (arguments...) slots
    };

    Kind kind = Kind::Invalid;
    Type type;
    /// All of it, and then just its operator or name.
    Location location;
    Location mark;
    std::vector<Expression> operands;
    /// Operands are in the order of the source. This has the field or parameter of each.
    std::vector<int> slots;
    Operation operation = Operation::Add;
    int index = 0;
    int leaf_count = 0;
    std::string text;
    std::shared_ptr<const Literal> literal;
    Constant constant;
    const Function* callee = nullptr;
    /// Evaluating it may change a variable or an array.
    bool has_effects = false;
};

/// One level of a `for`, or for an array one for each index.
struct Clause {
    /// A range's two bounds, or an array.
    std::vector<Expression> expressions;
    std::int64_t step = 1;
    bool is_inclusive = false;
    /// Variables: a range's counter, or an array's indices and its element.
    std::vector<int> counters;
    std::optional<int> element;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    enum class Kind {
        Define,    ///< variable (value)
        NewArray,  ///< variable (extents...)
        Assign,    ///< operation, if compound (place, value)
        Evaluate,  ///< (expression)
        If,        ///< (conditions...) a block for each, and perhaps one for `else`
        While,     ///< (condition) one block
        For,       ///< clauses, one block
        Break,
        Continue,
        Return,  ///< ([value])
        Assert,  ///< (condition, [message])
        Nested,  ///< one block
    };

    Kind kind = Kind::Nested;
    Location location;
    std::vector<Expression> expressions;
    std::vector<Block> blocks;
    std::vector<Clause> clauses;
    std::optional<Operation> operation;
    int variable = 0;
    bool is_parallel = false;
    bool has_break = false;
    bool has_continue = false;
};

struct Variable {
    enum class Role { Local, Parameter, Counter, Element };

    std::string name;
    Location location;
    Type type;
    Role role = Role::Local;
    bool is_mutable = false;
    /// An array whose extents or memory the function may change.
    bool is_reshaped = false;
    Constant default_value;
    std::string doc;
};

struct Function {
    /// Something that no parallel loop may do.
    struct SerialWork {
        Location location;
        std::string what;
    };

    std::string name;
    Location location;
    std::string doc;
    bool is_kernel = false;
    bool is_fast = false;
    bool is_prelude = false;
    /// What the types here refer to. The prelude has records of its own.
    const std::vector<ir::Record>* records = nullptr;
    /// The parameters come first.
    std::vector<Variable> variables;
    std::size_t parameter_count = 0;
    Type result{Type::Kind::Nothing};
    /// Without the statements that have errors.
    Block body;
    bool has_errors = false;
    int return_count = 0;
    std::optional<SerialWork> serial_work;
};

}  // namespace layc::frontend::typed
