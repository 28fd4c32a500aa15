#pragma once

#include <span>
#include <unordered_map>

#include "frontend/check/declarations.hpp"
#include "frontend/check/number.hpp"
#include "frontend/check/places.hpp"

namespace layc::frontend {

struct Input;

/// Gives names and types to one declaration. The members are defined in the files that the comments below name.
///
/// What has an error gets the type Error, about which nothing more is said. A statement with an error in it, or one
/// that relies on such a statement, is left out of the function.
class Checker {
public:
    using Type = typed::Type;
    using Expression = typed::Expression;
    using Expressions = std::vector<Expression>;

    explicit Checker(Declarations& declarations) : declarations_(declarations), records_(declarations.module.records) {}

    // functions.cpp
    typed::Function function(const ast::Declaration& declaration);

    // input.cpp
    /// Nothing may be checked after it.
    typed::Function input(const Input& written);

    // types.cpp
    Type type(const ast::Type& written);
    /// The same where an array is not allowed. `what` is as in "a field".
    Type value_type(const ast::Type& written, std::string_view what);
    /// A field or an array's element, with its limits and defaults.
    ir::Field stored_field(const ast::Binding& binding, const Type& type);

    // constant_expressions.cpp
    /// A Literal or a Constant.
    Expression constant(const ast::Binding& binding, const ast::Expression* replacement);
    std::optional<std::int64_t> integer_in(const ast::Expression& written, std::int64_t low, std::int64_t high,
                                           const std::string& what);
    std::optional<Exact> exact_integer(const ast::Expression& written, const std::string& what);
    std::optional<double> finite_real(const ast::Expression& written, const std::string& what);

private:
    struct Local {
        /// The statement that declares it was left out.
        bool is_missing = false;
        std::size_t scope = 0;
        /// What a loop's element names.
        std::optional<Place> place;
        /// Its type is that of a literal without a context.
        bool has_default_type = false;
        /// It is a `let` of an array's element, or of a part of one.
        bool is_copy = false;
    };

    /// While it lasts, a reference into this array exists.
    struct Pin {
        int array = 0;
        Location location;
        std::string holder;
    };

    /// A field of a record, or a parameter.
    struct Slot {
        std::string name;
        Location location;
        Type type;
        bool is_mutable = false;
    };

    // functions.cpp
    Diagnostic& error(Location location, std::string message);
    /// Notes a failure that has been reported, or that follows from one.
    Expression fail();
    Expression fail(Location location, std::string message);
    void add_parameter(const ast::Binding& parameter);
    int declare(const ast::Name& name, Type type, typed::Variable::Role role, bool is_mutable);
    void open_scope() { scopes_.emplace_back(); }
    void close_scope();
    std::optional<int> find_local(const std::string& name) const;
    bool may_be_declared(const std::string& name) const;

    // types.cpp
    static std::optional<ir::Scalar> find_scalar(std::string_view name);
    static std::vector<std::string> scalar_names();
    Type named_type(const ast::Name& name);
    std::string spell(const Type& type) const;
    std::vector<ir::Scalar> scalars_in(const ir::DataType& type) const;
    void add_limits(ir::Field& field, const ast::Qualifier& range);
    void add_tolerance(ir::Field& field, const ast::Qualifier& within);
    void add_defaults(ir::Field& field, const ast::Expression& written);
    void check_defaults(const ir::Field& field, const ast::Binding& binding);

    // named_types.cpp
    /// The record of an enum or an extern type that values of this type hold, at any depth; or null.
    const ir::Record* named_type_in(const ir::DataType& type, bool takes_enums = true) const;
    bool is_enum(const Type& type) const;
    /// Reports arithmetic on a value that holds an enum or an extern type.
    bool check_numeric(std::string_view operation, const Type& type, Location location);
    /// `Region.EB`. Nothing if the expression does not start with the name of an enum.
    std::optional<Expression> enum_case(const ast::Expression& written);
    /// The number of an enum's case; any other value stays as it is.
    Expression case_number(Expression value) const;

    // lists.cpp
    Type list_type(const ast::Type& written);
    bool is_list(const Type& type) const { return type.is_value() && ir::is_list(records_, type.data); }
    bool holds_list(const Type& type) const { return type.is_value() && declarations_.size_of(type.data).has_list; }
    Type item_of(const Type& list) const { return Type::of(item_type(records_[*list.data.record])); }
    /// Gives the type unless it holds a list. `what` is as in "a variable".
    Type without_list(Type type, Location location, std::string_view what);
    /// What follows a list, or a fixed array of lists, is about each scalar of its items.
    ir::Field list_field(const ast::Binding& binding, const Type& type);
    /// The operands are the list and then the indices.
    Expression list_index(const ast::Expression& written, Expressions operands, const std::string& name);

    // constant_expressions.cpp
    typed::Constant evaluate(const Expression& expression, const std::string& what);
    Expression untyped_constant(Expression expression, bool is_real);

    // conversions.cpp
    static Expression make(Expression::Kind kind, Type type, const ast::Expression& written, Expressions operands);
    static Expression make_literal(std::vector<Number> numbers, std::vector<std::int64_t> extents, Location location);
    static Expression make_constant(typed::Constant value, ir::DataType type, Location location);
    static Expression wrap(Expression::Kind kind, Type type, Expression operand);
    Expression fail(const NumberError& problem, Location location);
    /// Gives an untyped expression this scalar type.
    Expression settle(Expression expression, ir::Scalar scalar);
    /// A value, with the type that it has without a context.
    Expression settle(Expression expression);
    /// `what` is as in "a condition".
    Expression coerce(Expression expression, const Type& wanted, const std::string& what);
    Expression report_mismatch(const Expression& expression, const Type& wanted, const std::string& what);
    /// Brings values to one type, which may still be untyped. `what` is as in "the operands of '+'".
    Type unify(std::span<Expression> values, Location location, const std::string& what);
    /// The operand that goes with a value of this type, leaf by leaf.
    Expression spread(Expression operand, const Type& type, const std::string& what);

    // expressions.cpp
    Expression expression(const ast::Expression& written);
    /// No array, string or call without a result.
    Expression value(const ast::Expression& written) { return require_value(expression(written)); }
    Expression require_value(Expression expression);
    Expression integer(const ast::Expression& written, std::string_view what) {
        return require_integer(value(written), what);
    }
    Expression require_integer(Expression result, std::string_view what);
    Expression numeral(const ast::Expression& written);
    Expression name(const ast::Expression& written);
    /// The case of an enum or the field of a variable that has this name, as it must be written; or nothing.
    std::string qualified_name(const std::string& name) const;
    Expression report_unknown_name(const ast::Expression& written);
    Diagnostic& report_misspelled(const ast::Expression& written);
    Expression member(const ast::Expression& written);
    Expression index(const ast::Expression& written);
    Expression pick_literal(Expression element);
    Expression conditional(const ast::Expression& written);
    Expression fixed_array(const ast::Expression& written);

    // operators.cpp
    Expression apply(Operation operation, const ast::Expression& written);
    bool check_domain(Operation operation, const Type& type, Location location);
    Type leafwise_type(Operation operation, Expressions& operands, Location location);
    Expression fold_literals(Expression expression);

    // calls.cpp
    Expression call(const ast::Expression& written);
    Expression report_unknown_function(const ast::Expression& written);
    /// Checks the arguments of a call that has an error itself.
    Expression abandon(const ast::Expression& written);
    bool check_plain_arguments(const ast::Expression& written, std::size_t least, std::size_t most);
    std::optional<std::vector<int>> match_arguments(const ast::Expression& written, const std::vector<Slot>& slots,
                                                    const Global& callee);
    Expression construct(const ast::Expression& written, const Global& record);
    Expression call_function(const ast::Expression& written, const Global& global);
    Expression argument(const ast::Expression& written, const Slot& slot, const std::string& callee);
    void check_caller(const typed::Function& callee, Location location);

    // builtins.cpp
    Expression builtin(Operation operation, const ast::Expression& written);
    Expression cast(ir::Scalar scalar, const ast::Expression& written);
    Expression array_argument(const ast::Expression& call, std::size_t position);
    Expression reduction(Operation operation, const ast::Expression& written);
    Expression length(const ast::Expression& written);
    Expression random(const ast::Expression& written);
    Expression print(const ast::Expression& written);
    Expression swap_or_copy(Operation operation, const ast::Expression& written);
    Expression change_length(Operation operation, const ast::Expression& written);
    Expression reinterpret(const ast::Expression& written);

    // effects.cpp
    Place locate(const Expression& expression, int moment) const;
    bool require_mutable(const Expression& place, const std::string& what);
    void pin(const Expression& element, std::string holder);
    void note_reshape(const Expression& array, Location location, const std::string& what);
    void note_serial_work(Location location, const std::string& what);
    void check_aliasing(const Expression& call, const std::vector<bool>& is_mutable);
    bool is_in_parallel_loop() const;

    // statements.cpp
    typed::Block block(const ast::Block& written);
    /// False if the statement is to be left out.
    bool statement(const ast::Statement& written, typed::Statement& result);
    void variable(const ast::Binding& binding, typed::Statement& result);
    Type new_array(const ast::Expression& written, const Global& array, typed::Statement& result);
    void assignment(const ast::Statement& written, typed::Statement& result);
    Expression assigned_place(const ast::Statement& written);
    bool check_default_type(const Expression& place, const Expression& given);
    void evaluation(const ast::Expression& written, typed::Statement& result);
    void return_statement(const ast::Statement& written, typed::Statement& result);
    Expression condition(const ast::Expression& written);

    // input.cpp
    bool declares_array(const ast::Statement& written);
    /// Returns the variable that it declares, or one that holds its value.
    std::optional<int> input_statement(const ast::Statement& written);
    void return_all(Expressions values);

    // warnings.cpp
    /// The extent is that of a fixed array.
    void warn_if_outside(const ast::Expression& written, const Expression& index, std::optional<std::int64_t> extent,
                         const std::string& array);
    void warn_if_power(const ast::Expression& written);
    void warn_if_truncated(const ast::Expression& written, const Expression& operand, ir::Scalar wanted);
    void warn_if_never_run(const ast::ForClause& written, const typed::Clause& clause);

    // loops.cpp
    void loop(const ast::Statement& written, typed::Statement& result);
    void jump(const ast::Statement& written);
    typed::Clause range_clause(const ast::ForClause& written);
    typed::Clause array_clause(const ast::ForClause& written);

    Declarations& declarations_;
    const std::vector<ir::Record>& records_;
    typed::Function function_;
    /// One for each of the function's variables.
    std::vector<Local> locals_;
    std::unordered_map<std::string, std::vector<int>> visible_;
    std::vector<std::vector<int>> scopes_;
    /// Names in statements with syntax errors.
    std::set<std::string> doubtful_;
    std::vector<typed::Statement*> loops_;
    std::vector<Pin> pins_;
    int failures_ = 0;
    int moments_ = 0;
};

}  // namespace layc::frontend
