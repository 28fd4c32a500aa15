// A C program as plain data: what Clang saw in every file and configuration, merged.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "migrate/text/files.hpp"

namespace layc::migrate {

using NodeId = std::int32_t;
using SymbolId = std::int32_t;
using TypeId = std::int32_t;
constexpr std::int32_t none = -1;

struct Type {
    enum class Kind : std::uint8_t { Other, Void, Bool, Signed, Unsigned, Floating, Pointer, Array, Record, Function };

    Kind kind = Kind::Other;
    bool is_const = false;
    bool is_volatile = false;
    /// In bytes, or 0 if that is unknown.
    std::int64_t size = 0;
    /// What it points to, or its elements' type.
    TypeId inner = none;
    /// A name for the struct or union that is the same in every file.
    std::string record;

    auto operator<=>(const Type&) const = default;
};

struct Declaration {
    /// From the first specifier to the end of the declarator or initializer.
    Span whole;
    Position name;
    /// A macro such as EXTERN can make one declaration do both, in different files.
    bool defines = false;
    bool only_declares = false;
};

struct Symbol {
    enum class Kind : std::uint8_t { Global, Local, Parameter, Field, Function };

    Kind kind = Kind::Global;
    std::string name;
    TypeId type = none;
    /// The function of a local or parameter.
    SymbolId function = none;
    /// The block in which a local is declared.
    Span scope;
    /// The struct of a field.
    std::string record;
    bool is_static = false;
    bool is_thread_local = false;
    bool is_in_system_header = false;
    std::vector<Declaration> declarations;

    // Of functions.
    std::vector<SymbolId> parameters;
    /// C declarations of `soa_result`, and of `soa_1`, `soa_2`…. The first is empty for `void`.
    std::string result_text;
    std::vector<std::string> parameter_texts;
    bool has_prototype = false;
    bool is_variadic = false;
};

struct Field {
    /// An anonymous union goes by the name of its first member.
    std::string name;
    /// The names that reach it: its own, or those of an anonymous union's members.
    std::vector<std::string> names;
    Declaration declaration;
    TypeId type = none;
    /// As written, and without typedefs; both less any array bounds.
    std::string type_name;
    std::string plain_type_name;
    std::int64_t largest_size = 0;
    bool is_anonymous_union = false;
    bool is_from_macro = false;
    /// Why it cannot have a column, if it cannot.
    std::string obstacle;
    /// Whether the first configuration has it, and how many parses had.
    bool is_in_first_parse = false;
    int parses = 0;
};

struct Record {
    std::string key;
    /// How C spells the type, or nothing if it has neither tag nor typedef.
    std::string spelling;
    /// From the keyword to the closing brace.
    Span definition;
    /// The same of the outermost struct around it.
    Span outermost;
    bool is_union = false;
    /// A struct whose members lie one after another at their natural alignment.
    bool is_plain = false;
    bool is_in_function = false;
    bool is_from_macro = false;
    std::vector<Field> fields;
    int parses = 0;
};

enum class Kind : std::uint8_t {
    Constant,     // value
    Sizeof,       // value; symbol is the TypeId that was measured
    Reference,    // symbol
    Parentheses,  // (operand)
    Cast,         // (operand); only those that are written
    Decay,        // (array)
    Member,       // (object); symbol, value is its offset
    Arrow,        // (pointer); likewise
    Subscript,    // (pointer, index), in either order
    Dereference,  // (pointer)
    Address,      // (object)
    Unary,        // (operand); operation
    Binary,       // (left, right); operation
    Assign,       // (target, value)
    Update,       // (target) or (target, value): ++, += and their kin; operation
    Conditional,  // (condition, then, else)
    Call,         // (callee, arguments…); symbol, unless it is through a pointer
    List,         // (initializers…); value is 1 if positional and complete, 2 if its braces were left out
    FieldValue,   // (value) within a List; symbol
    Atomic,       // (operands…)
    Expression,   // any other, with its operands
    Variable,     // () or (initializer); symbol
    Return,       // () or (value)
    For,          // (start, condition, step, body)
    Loop,         // while and do
    Branch,       // if and switch
    Jump,         // break, continue, goto and labels; value is 1 for a label
    Block,
    Declarations,
    Assembly,
    Statement,  // any other, or a missing part of a For
    Function,   // (body); symbol
};

enum class Operation : std::uint8_t {
    Other,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equality,
    Logical,
    Comma
};

/// Where a node is written, in the text of the file or in one expansion of a macro or of its argument.
struct Spelling {
    /// 0 for the file itself. Only spans of one frame can be edited together.
    std::uint64_t frame = 0;
    Span span;
};

/// Nodes are stored in preorder, so a node's descendants are the nodes between it and `end`.
struct Node {
    Kind kind = Kind::Statement;
    Operation operation = Operation::Other;
    TypeId type = none;
    SymbolId symbol = none;
    NodeId parent = none;
    NodeId end = none;
    /// The Function or global Variable that it is in.
    NodeId root = none;
    /// An index into `Program::macro_uses`, if a macro had a part in it.
    std::int32_t macro_use = none;
    /// In the file, with whole macro invocations.
    Span span;
    /// Its own token, such as the operator, where that is spelled. All nodes that share one must be rewritten alike.
    Position pivot;
    std::int64_t value = 0;
};

struct MacroUse {
    std::vector<Spelling> spellings;
    /// The names of the invocations in the file's own text that made it, innermost first.
    std::vector<Position> invocations;
};

/// What the parses made of one file.
struct Coverage {
    /// By offset: whether the name or operator there is accounted for.
    std::vector<bool> is_understood;
    /// The branches that were active in a parse without errors; -1 is the text outside all.
    std::set<int> clean_branches;
};

struct Program {
    std::vector<Node> nodes;
    std::vector<Symbol> symbols;
    std::vector<Type> types;
    std::vector<MacroUse> macro_uses;
    std::map<Position, Record> records;
    std::map<FileId, Coverage> coverage;

    std::unordered_map<std::string, SymbolId> symbols_by_key;
    std::map<Type, TypeId> type_ids;
    /// Hashes of the functions held. One that many parses see alike is stored once.
    std::unordered_set<std::uint64_t> functions_seen;

    const Node& operator[](NodeId node) const { return nodes[node]; }
    NodeId size() const { return static_cast<NodeId>(nodes.size()); }
    bool is(NodeId node, Kind kind) const { return node != none && nodes[node].kind == kind; }
    bool is(NodeId node, Operation operation) const { return node != none && nodes[node].operation == operation; }
    bool is_member(NodeId node) const { return is(node, Kind::Member) || is(node, Kind::Arrow); }
    bool encloses(NodeId outer, NodeId inner) const { return inner >= outer && inner < nodes[outer].end; }
    Position at(NodeId node) const { return nodes[node].span.start(); }
    const Type& type(NodeId node) const { return types[nodes[node].type]; }
    bool is_pointer(NodeId node) const { return type(node).kind == Type::Kind::Pointer; }
    /// The type that a pointer points to or an array holds, or else a type of no kind.
    const Type& inner(TypeId type) const { return types[types[type].inner == none ? 0 : types[type].inner]; }
    SymbolId function_of(NodeId node) const;

    NodeId child(NodeId node, int index) const;
    std::vector<NodeId> children(NodeId node) const;
    /// Of a call, counting from 0.
    NodeId argument(NodeId call, int index) const { return child(call, index + 1); }
    int argument_index(NodeId argument) const;
    /// Without the parentheses around it; and without casts and decay too.
    NodeId bare(NodeId node) const;
    NodeId uncast(NodeId node) const;
    /// The outermost parentheses around it, or itself; and the node that uses those.
    NodeId wrapped(NodeId node) const;
    NodeId user(NodeId node) const { return nodes[wrapped(node)].parent; }
    /// The operand of a Subscript, addition or subtraction that is the pointer, and the other one.
    NodeId pointer_operand(NodeId node) const;
    NodeId index_operand(NodeId node) const;
    /// The variable or field that an expression names, or none.
    SymbolId named(NodeId node) const;
    bool is_null(NodeId node) const;
    bool is_written(NodeId node) const;
    /// Whether nothing uses the value of an expression.
    bool is_discarded(NodeId node) const;
    bool has_effects(NodeId node) const;
    std::vector<Spelling> spellings(NodeId node) const;
    const Record* record(const std::string& key) const;
};

}  // namespace layc::migrate
