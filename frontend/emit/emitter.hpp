#pragma once

#include "frontend/emit/boundaries.hpp"
#include "frontend/emit/loans.hpp"
#include "frontend/emit/parts.hpp"
#include "frontend/workspace.hpp"

namespace layc::frontend {

/// Fills one IR function. The members are defined in the files that the comments below name.
class Emitter {
public:
    Emitter(const ir::Module& module, ir::Function& function, Workspace& workspace)
        : builder_(module, function),
          parts_(builder_),
          boundary_reads_(builder_),
          loans_(builder_, workspace.diagnostics),
          workspace_(workspace) {}

    // calls.cpp
    void run_kernel(const typed::Function& kernel, std::vector<Parts> arguments, const Parts& results);
    void run_expression(const typed::Expression& expression, const Parts& results);
    void run_fragment(const typed::Function& fragment);

private:
    using Expression = typed::Expression;
    using Statement = typed::Statement;

    /// Only a read may cross a boundary.
    enum class Use { Read, Write };

    /// One inlined call.
    struct Frame {
        const typed::Function* function = nullptr;
        std::vector<Parts> variables;
        /// Without a label the only `return` is the last statement, which leaves its value in `result`.
        ir::Label return_label = ir::Label::None;
        Parts result;
        ir::Label break_label = ir::Label::None;
        ir::Label continue_label = ir::Label::None;
    };

    // calls.cpp
    Parts call(const Expression& expression);
    void check_apart(const Expression& call, const std::vector<Parts>& arguments);
    Parts inline_call(const typed::Function& callee, std::vector<Parts> arguments);
    ir::Value call_prelude(std::string_view stem, const ir::Values& operands);
    void return_statement(const Statement& statement);
    /// Makes this the place of new operations, and counts one step towards the limits on size.
    void move_to(Location location);
    /// Runs `fill`, which is inside one more loop or branch.
    void nested(const std::function<void()>& fill);
    /// The prelude has no run errors.
    bool is_checked() const { return !frame_->function->is_prelude; }
    std::vector<ir::Leaf> leaves(const typed::Type& type) const;
    void name(ir::Value value, const std::string& text);

    // expressions.cpp
    /// Scalars are loaded; fixed arrays may still be where they came from.
    Parts evaluate(const Expression& expression);
    /// From left to right, keeping each safe from the effects of the later ones.
    std::vector<Parts> evaluate_all(std::span<const Expression> expressions);
    ir::Value scalar(const Expression& expression) { return evaluate(expression).front().value; }
    ir::StorageId array(const Expression& variable) const { return frame_->variables[variable.index].front().storage; }
    /// Loads nothing of a variable or of its fields and elements.
    Parts locate(const Expression& expression, Use use = Use::Read);
    void apply_indices(const Expression& step, const ir::Values& indices, Use use, LeafRange wanted, Parts& parts);
    /// For a write through a loop's element, which may have been found across a boundary.
    void require_inside(Parts& parts);
    Parts conditional(const Expression& expression);
    Parts record(const Expression& expression);
    Parts fixed_array(const Expression& expression);

    // arithmetic.cpp
    Parts operation(const Expression& expression);
    ir::Value compute(Operation operation, ir::Values operands);
    ir::Value divide(Operation operation, ir::Value dividend, ir::Value divisor);
    ir::Value short_circuit(const Expression& expression);
    ir::Value reduction(const Expression& expression);

    // builtins.cpp
    Parts builtin(const Expression& expression);
    ir::Value length(const Expression& expression);
    /// An extent of any integer type, as an i64.
    ir::Value extent_value(const Expression& expression, ir::StorageId array);
    void print(const Expression& expression);
    void print_value(const ir::DataType& type, const Parts& value, const std::string& before);
    /// Prints the name of one of the cases, of which the first has the number `first`.
    void print_case(std::span<const std::string> cases, std::int64_t first, ir::Value number,
                    const std::string& before);
    void copy(ir::StorageId from, ir::StorageId to);
    void swap(ir::StorageId first, ir::StorageId second);
    void push(const Expression& expression);
    /// Only a copy that is used takes the element's lists along.
    Parts pop(ir::StorageId array, bool is_used);

    // lists.cpp
    bool is_list(const typed::Type& type) const {
        return type.is_value() && ir::is_list(*frame_->function->records, type.data);
    }
    ir::Value list_length(const Parts& list);
    /// The parts of the item in this slot.
    static Parts item(const Parts& list, ir::Value slot);
    Parts change_list(const Expression& expression);
    /// Stores lists too.
    void store(const Parts& place, const Parts& value);
    void copy_list(Parts place, Parts value);
    void print_with_lists(const ir::DataType& type, const Parts& value);

    // statements.cpp
    void block(const typed::Block& statements);
    void statement(const Statement& statement);
    void define(const Statement& statement);
    void new_array(const Statement& statement);
    void assign(const Statement& statement);
    void branch(const Statement& statement, std::size_t arm);
    void long_branch(const Statement& statement);

    // loops.cpp
    void loop(const Statement& statement);
    /// Runs `fill` in a Scope whose label it can find in `label`, if it is needed.
    void labelled(ir::Label& label, bool is_needed, const std::function<void()>& fill);
    void clauses(const Statement& statement, std::size_t first);
    void range_loop(const Statement& statement, const typed::Clause& clause, const std::function<void()>& body);
    void array_loop(const Statement& statement, const typed::Clause& clause, const std::function<void()>& body);

    ir::Builder builder_;
    PartBuilder parts_;
    BoundaryReads boundary_reads_;
    Loans loans_;
    Workspace& workspace_;
    Frame* frame_ = nullptr;
    /// A fragment is inlined after Updates have been resolved, so it must have none.
    bool is_fragment_ = false;
    int nesting_ = 0;
    std::size_t steps_ = 0;
    std::size_t size_ = 0;
};

}  // namespace layc::frontend
