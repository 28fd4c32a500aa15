#include "backends/cpp/statement_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "backends/cpp/quoting.hpp"
#include "backends/cpp/variable_names.hpp"

namespace layc::cpp {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;
using Names = std::vector<std::string>;

/// Past this many characters an expression gets a variable, even if it is used once.
constexpr std::size_t longest_inlined = 56;
constexpr std::size_t constants_per_line = 4;

/// Where control and values go from the end of a region.
struct Exit {
    /// They receive what is yielded.
    Names variables;
    /// Whether they are a loop's, and so still being read inside the region.
    bool are_carried = false;
    /// The Scopes that end there too, with nothing run in between.
    std::vector<ir::Label> ends;
    /// The loop whose round ends there, if any.
    const Op* round_of = nullptr;
    bool ends_function = false;

    bool ends_scope(ir::Label label) const { return std::find(ends.begin(), ends.end(), label) != ends.end(); }
};

class StatementPrinter {
public:
    StatementPrinter(const ir::Module& module, const ir::Function& function, const Dialect& dialect,
                     const std::unordered_set<std::string>& taken)
        : module_(module), function_(function), dialect_(dialect), names_(taken), values_(function.values.size()) {}

    std::string print(std::span<const Expression> parameters) {
        const ir::Values& arguments = function_.body.arguments;
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            state(arguments[index]).expression = parameters[index];
        }
        count_uses(function_.body);
        declare_tables();
        const bool is_accessor = function_.kind == ir::Function::Kind::Accessor;
        region(function_.body, {.ends_function = !is_accessor});
        if (function_.body.ops.back().code == Opcode::Yield && !is_accessor && !is_on_device()) line("return true;");

        std::string text;
        for (const Line& each : lines_) {
            if (!each.text.empty()) text.append(4 * each.depth, ' ').append(each.text) += '\n';
        }
        return text;
    }

private:
    struct ValueState {
        Expression expression;
        int uses = 0;
        /// The region of its last use, or null if that may be evaluated more than once.
        const Region* used_in = nullptr;
        bool is_inlined = false;
    };
    /// An empty one holds a place, and is not printed.
    struct Line {
        std::size_t depth;
        std::string text;
    };
    struct OpenScope {
        Exit exit;
        /// Empty until a goto needs it.
        std::string label;
    };
    struct OpenLoop {
        const Op* op;
        /// Where `break` leads.
        Exit after;
    };

    bool is_on_device() const { return function_.kind == ir::Function::Kind::Device; }

    // Values.

    ValueState& state(Value value) { return values_[index_of(value)]; }
    const Expression& expression(Value value) { return state(value).expression; }
    std::string fresh_name(Value value, std::string_view otherwise = "t") {
        return names_.fresh(function_.values[index_of(value)].name, otherwise);
    }
    std::string type_of(Value value) const { return dialect_.type(function_.type(value)); }
    void line(std::string text) { lines_.push_back({depth_, std::move(text)}); }

    void count_uses(const Region& body) {
        for (const Op& op : body.ops) {
            for (const Value operand : op.operands) {
                ++state(operand).uses;
                state(operand).used_in = op.code == Opcode::For && operand == op.operands[1] ? nullptr : &body;
            }
            for (const Region& inner : op.regions) count_uses(inner);
        }
    }

    std::string define_constant(std::string name, Value value, const std::string& text) {
        const bool is_pointer = function_.type(value) == ir::Scalar::Pointer;
        line(is_pointer ? fmt::format("{} const {} = {};", type_of(value), name, text)
                        : fmt::format("const {} {} = {};", type_of(value), name, text));
        return name;
    }

    void define(Value value, const std::string& text) {
        state(value).expression = {define_constant(fresh_name(value), value, text)};
    }

    void bind(std::span<const Value> values, const Names& variables) {
        for (std::size_t index = 0; index < values.size(); ++index)
            state(values[index]).expression = {variables[index]};
    }

    bool reads_any(Value value, const std::unordered_set<std::string>& variables) {
        if (!state(value).is_inlined) return variables.contains(expression(value).text);
        const ir::Values& operands = function_.definition(value)->operands;
        return std::any_of(operands.begin(), operands.end(), [&](Value each) { return reads_any(each, variables); });
    }

    /// As if all at once: a value that needs a variable's old contents is copied before that changes.
    void assign(const Names& variables, const ir::Values& values) {
        std::unordered_set<std::string> changed;
        Names assignments;
        for (std::size_t index = 0; index < values.size(); ++index) {
            std::string source = expression(values[index]).text;
            if (source == variables[index]) continue;
            if (reads_any(values[index], changed))
                source = define_constant(names_.fresh("next"), values[index], source);
            assignments.push_back(fmt::format("{} = {};", variables[index], source));
            changed.insert(variables[index]);
        }
        for (std::string& assignment : assignments) line(std::move(assignment));
    }

    void declare_tables() {
        walk(function_.body, [&](const Op& op) {
            if (op.code != Opcode::Table || tables_.contains(op.storage)) return;
            const ir::Storage& table = function_.storage(op.storage);
            const std::string& name = tables_[op.storage] = names_.fresh(table.name, "table");
            line(fmt::format("static constexpr {} {}[{}] = {{", dialect_.type(table.type), name,
                             std::max<std::size_t>(table.contents.size(), 1)));
            for (std::size_t index = 0; index < table.contents.size(); ++index) {
                if (index % constants_per_line == 0) line("   ");
                lines_.back().text += " " + dialect_.constant(table.type, table.contents[index]).text + ",";
            }
            line("};");
        });
    }

    /// The operations that name something which is fixed before the program runs.
    std::optional<Expression> literal(const Op& op) {
        switch (op.code) {
            case Opcode::Constant:
                return dialect_.constant(function_.type(op.result()), static_cast<ir::Bits>(op.immediate));
            case Opcode::Text: return dialect_.address('"' + escaped(op.text.at(0)) + '"');
            case Opcode::Table: return dialect_.address(tables_.at(op.storage));
            case Opcode::FunctionAddress: {
                const ir::Function& named = module_.functions.at(static_cast<std::size_t>(op.immediate));
                const bool is_kernel = named.kind == ir::Function::Kind::Device;
                return Expression{(is_kernel ? "LAY_KERNEL_ADDRESS(" : "reinterpret_cast<void*>(&") +
                                  identifier_of(named) + ")"};
            }
            default: return std::nullopt;
        }
    }

    void plain_operation(const Op& op, const Region& body) {
        const bool is_pure = info(op.code).effect == ir::Effect::None;
        if (is_pure && state(op.result()).uses == 0) return;
        std::optional<Expression> result = literal(op);
        if (result && op.code == Opcode::Constant) {
            state(op.result()).expression = *result;
            return;
        }
        if (!result) {
            std::vector<Expression> operands;
            for (const Value operand : op.operands) operands.push_back(expression(operand));
            result = dialect_.operation(function_, op, operands);
        }
        if (op.results.empty() || state(op.result()).uses == 0) return line(result->text + ";");

        // Variables change only where a region ends, so within one region an expression may wait for its use.
        ValueState& value = state(op.result());
        value.is_inlined = is_pure && value.uses == 1 && value.used_in == &body &&
                           result->text.size() <= longest_inlined &&
                           function_.values[index_of(op.result())].name.empty();
        if (value.is_inlined) {
            value.expression = *result;
        } else {
            define(op.result(), result->text);
        }
    }

    void stack(const Op& op) {
        const std::string bytes = fresh_name(op.result(), "stack");
        line(fmt::format("alignas(64) unsigned char {}[{}];", bytes, std::max<std::int64_t>(op.immediate, 1)));
        state(op.result()).expression = {
            define_constant(fresh_name(op.result(), "stack"), op.result(), dialect_.address(bytes).text)};
    }

    // Control.

    void region(const Region& body, const Exit& exit) {
        const Op& last = body.ops.back();
        for (auto op = body.ops.begin(); op != body.ops.end(); ++op) {
            // An operation that only hands its results on can send them, and control, straight to the region's exit.
            const bool is_tail = &*op != &last && &*std::next(op) == &last && last.code == Opcode::Yield &&
                                 last.operands == op->results && exit.variables.size() == op->results.size();
            switch (op->code) {
                case Opcode::If: branch(*op, is_tail ? exit : own_exit(*op)); break;
                case Opcode::Scope: scope(*op, is_tail ? exit : own_exit(*op)); break;
                case Opcode::For: for_loop(*op, is_tail && !exit.are_carried ? exit : Exit{}); break;
                // Only a Leave ends it, so the rest of the region is never reached.
                case Opcode::Loop: return loop(*op, exit);
                case Opcode::Yield: yield(*op, exit); break;
                case Opcode::Leave: leave(*op, exit); break;
                case Opcode::Fail: fail(); break;
                case Opcode::Stack: stack(*op); break;
                default: plain_operation(*op, body); break;
            }
            if (is_tail && (op->code == Opcode::If || op->code == Opcode::Scope)) return;
        }
    }

    void indented(const Region& body, const Exit& exit) {
        ++depth_;
        region(body, exit);
        --depth_;
    }

    /// Declares variables for an operation's results.
    Exit own_exit(const Op& op) {
        Exit exit;
        for (const Value result : op.results) {
            line(fmt::format("{} {}{{}};", type_of(result), exit.variables.emplace_back(fresh_name(result))));
        }
        bind(op.results, exit.variables);
        return exit;
    }

    void yield(const Op& op, const Exit& exit) {
        if (&op == &function_.body.ops.back() && !op.operands.empty()) {
            const bool is_address = function_.type(op.operands[0]) == ir::Scalar::Pointer;
            const std::string& result = expression(op.operands[0]).text;
            return line(is_address ? "return static_cast<::std::byte*>(" + result + ");" : "return " + result + ";");
        }
        assign(exit.variables, op.operands);
    }

    /// An accessor has thrown by now.
    void fail() {
        if (function_.kind != ir::Function::Kind::Accessor) line(is_on_device() ? "return;" : "return false;");
    }

    void leave(const Op& op, const Exit& exit) {
        OpenScope& target = scopes_.at(op.label);
        if (target.exit.ends_function) return line(is_on_device() ? "return;" : "return true;");
        assign(target.exit.variables, op.operands);
        if (exit.ends_scope(op.label)) return;
        if (!loops_.empty() && loops_.back().op == target.exit.round_of) return line("continue;");
        if (!loops_.empty() && loops_.back().after.ends_scope(op.label)) return line("break;");
        if (target.label.empty()) target.label = names_.fresh("done");
        line(fmt::format("goto {};", target.label));
    }

    void scope(const Op& op, Exit exit) {
        exit.ends.push_back(op.label);
        scopes_[op.label] = {exit, {}};
        const std::size_t start = lines_.size();
        line("");
        region(op.body(), exit);
        const std::string& label = scopes_.at(op.label).label;
        if (label.empty()) return;
        // A goto may not pass a declaration that is still in scope at its label.
        lines_[start].text = "{";
        for (std::size_t index = start + 1; index < lines_.size(); ++index) ++lines_[index].depth;
        line("}");
        line(label + ":;");
    }

    bool has_text_from(std::size_t start) const {
        return std::any_of(lines_.begin() + static_cast<std::ptrdiff_t>(start), lines_.end(),
                           [](const Line& each) { return !each.text.empty(); });
    }

    void branch(const Op& op, const Exit& exit) {
        const Expression condition = expression(op.operands[0]);
        const std::size_t start = lines_.size();
        line(fmt::format("if ({}) {}{{", condition.text, op.cold ? "[[unlikely]] " : ""));
        indented(op.regions[0], exit);
        const bool has_first = has_text_from(start + 1);
        const std::size_t middle = lines_.size();
        line("");
        indented(op.regions[1], exit);

        if (!has_first) {
            lines_[start].text = fmt::format("if (!{}) {{", condition.as_operand());
            line("}");
        } else if (last_branch_ == std::pair(middle + 1, lines_.size())) {
            // The other side is one more branch. A chain must stay flat: compilers limit nesting.
            lines_[middle + 1].text.insert(0, "} else ");
            for (std::size_t index = middle + 1; index < lines_.size(); ++index) --lines_[index].depth;
        } else {
            if (has_text_from(middle)) lines_[middle].text = "} else {";
            line("}");
        }
        last_branch_ = {start, lines_.size()};
    }

    /// Starts the variables that a loop carries: the given ones, or new ones.
    Names carry(std::span<const Value> carried, std::span<const Value> initial, Names variables) {
        if (variables.empty()) {
            for (std::size_t index = 0; index < carried.size(); ++index) {
                line(fmt::format("{} {} = {};", type_of(carried[index]),
                                 variables.emplace_back(fresh_name(carried[index])), expression(initial[index]).text));
            }
        } else {
            assign(variables, {initial.begin(), initial.end()});
        }
        bind(carried, variables);
        return variables;
    }

    void rounds(const Op& op, const std::string& head, const Names& carried, const Exit& after) {
        line(source_comment(module_, op.location));
        line(head + " {");
        loops_.push_back({&op, after});
        indented(op.body(), {.variables = carried, .are_carried = !carried.empty(), .round_of = &op});
        loops_.pop_back();
        line("}");
    }

    void for_loop(const Op& op, const Exit& after) {
        const ir::Values& arguments = op.body().arguments;
        const Names carried =
            carry(std::span(arguments).subspan(1), std::span(op.operands).subspan(2), after.variables);
        bind(op.results, carried);
        const std::string index = fresh_name(arguments[0], "i");
        state(arguments[0]).expression = {index};
        // Unrolling both levels of a short nest takes more registers than a GPU's thread has.
        const bool is_short_nest = function_.constant(op.operands[0]) && function_.constant(op.operands[1]) &&
                                   std::ranges::count(op.body().ops, Opcode::For, &Op::code) > 0;
        rounds(op,
               (is_short_nest ? dialect_.keep_rolled() : "") +
                   fmt::format("for ({0} {1} = {2}; {1} < {3}; ++{1})", type_of(arguments[0]), index,
                               expression(op.operands[0]).text, expression(op.operands[1]).as_operand()),
               carried, after);
    }

    void loop(const Op& op, const Exit& after) {
        rounds(op, "while (true)", carry(op.body().arguments, op.operands, {}), after);
    }

    const ir::Module& module_;
    const ir::Function& function_;
    const Dialect& dialect_;
    VariableNames names_;
    std::vector<ValueState> values_;
    std::unordered_map<ir::StorageId, std::string> tables_;
    std::unordered_map<ir::Label, OpenScope> scopes_;
    std::vector<OpenLoop> loops_;
    std::vector<Line> lines_;
    std::size_t depth_ = 1;
    /// The lines of the last `if` to end.
    std::pair<std::size_t, std::size_t> last_branch_;
};

}  // namespace

std::string print_statements(const ir::Module& module, const ir::Function& function, const Dialect& dialect,
                             std::span<const Expression> parameters, const std::unordered_set<std::string>& taken) {
    return StatementPrinter(module, function, dialect, taken).print(parameters);
}

std::string source_comment(const ir::Module& module, Location location) {
    if (location.line == 0 || location.file >= module.files.size()) return "";
    return fmt::format("// {}:{}", escaped(module.files[location.file]), location.line);
}

}  // namespace layc::cpp
