// A program as it is written, before any name is looked up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/operation.hpp"
#include "support/source.hpp"

namespace layc::frontend::ast {

struct Name {
    std::string text;
    Location location;
};

struct Expression {
    enum class Kind {
        Invalid,      ///< its error has been reported
        Number,       ///< text
        Boolean,      ///< text
        String,       ///< text, unescaped
        Name,         ///< text
        Operator,     ///< operation (operands...)
        Conditional,  ///< (condition, then, otherwise)
        Member,       ///< text (record)
        Index,        ///< (array, indices...). `m[i][j]` is `m[i, j]`
        Call,         ///< text (arguments...)
        MethodCall,   ///< text (receiver, arguments...)
        FixedArray,   ///< (elements...)
    };

    Kind kind = Kind::Invalid;
    /// All of it, and then just its operator or name.
    Location location;
    Location mark;
    std::string text;
    Operation operation = Operation::Add;
    std::vector<Expression> operands;
    /// Of an argument written `label: value`.
    std::optional<Name> label;
};

struct Type {
    /// One pair of brackets: `[2, 3]` has values, and `[,]` just a rank.
    struct Extents {
        std::vector<Expression> values;
        int rank = 0;
        Location location;
    };

    Name name;
    /// One of each for a list, whose bound may be missing.
    std::vector<Type> item;
    std::vector<Expression> bound;
    std::vector<Extents> extents;
    Location location;
};

/// `in`, `within` or `boundary` after a type.
struct Qualifier {
    enum class Kind { Range, ExclusiveRange, Within, Boundary };

    Kind kind = Kind::Range;
    Location location;
    std::vector<Expression> values;
    bool is_absolute = false;
    /// The words after `boundary`, and whether they are in parentheses.
    std::vector<Name> names;
    bool is_per_axis = false;
};

/// A name with what follows it: a field, a parameter, a variable, a constant, or an array type.
struct Binding {
    Name name;
    bool is_mut = false;
    std::optional<Type> type;
    std::vector<Qualifier> qualifiers;
    std::optional<Expression> value;
    std::string doc;
};

struct ForClause {
    /// The names in `[i, j]`.
    std::vector<Name> indices;
    /// A range's counter, or an array's element.
    std::optional<Name> variable;
    /// An array, or where a range begins.
    Expression subject;
    std::optional<Expression> end;
    std::optional<Expression> step;
    bool is_inclusive = false;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    enum class Kind {
        Invalid,   ///< names: every name in it, since it may have declared any
        Variable,  ///< binding, which is_mut for a `var`
        Assign,    ///< operation, if compound (place, value)
        Evaluate,  ///< (expression)
        If,        ///< (conditions...) a block for each, and perhaps one for `else`
        While,     ///< (condition) one block
        For,       ///< clauses, is_parallel, one block
        Break,
        Continue,
        Return,  ///< ([value])
        Assert,  ///< (condition, [message])
        Nested,  ///< one block
    };

    Kind kind = Kind::Invalid;
    Location location;
    std::vector<Expression> expressions;
    std::vector<Block> blocks;
    std::optional<Binding> binding;
    std::optional<Operation> operation;
    std::vector<ForClause> clauses;
    bool is_parallel = false;
    std::vector<Name> names;
};

struct LayoutOption {
    Name name;
    bool is_storage = false;
    std::vector<Expression> arguments;
};

/// As in `mu[0].pos.x`.
struct Path {
    /// A field, or else one index.
    struct Step {
        Name field;
        std::optional<Expression> index;
    };

    std::vector<Step> steps;
    Location location;
};

struct LayoutLine {
    std::vector<Path> paths;
    std::vector<LayoutOption> options;
};

struct Layout {
    Name array;
    /// Those before the braces.
    std::vector<LayoutOption> options;
    bool has_braces = false;
    std::vector<LayoutLine> lines;
};

/// What follows the name of an `extern type`. The text of each Name is a string's.
struct External {
    Name spelling;
    Name header;
    Expression size;
    Expression alignment;
};

struct Declaration {
    enum class Kind { Invalid, Constant, Record, Enum, Extern, Array, Function, Kernel };

    Kind kind = Kind::Invalid;
    /// Several only for arrays, and for what an invalid declaration may have meant to declare.
    std::vector<Name> names;
    std::string doc;
    /// A constant's type and value, an array's type, or a function's result type.
    Binding binding;
    /// Fields or parameters.
    std::vector<Binding> members;
    Block body;
    /// The brace that closes the body.
    Location end;
    bool is_fast = false;
    /// Of an enum.
    std::vector<Name> cases;
    std::optional<External> external;
};

struct File {
    /// The text of each is a path.
    std::vector<Name> imports;
    std::vector<Declaration> declarations;
    std::vector<Layout> layouts;
    /// Some of it could not be read, so any name may have been declared there.
    bool is_incomplete = false;
};

}  // namespace layc::frontend::ast
