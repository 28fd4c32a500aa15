#include "driver/repl/statement.hpp"

#include <algorithm>

#include "driver/commands/signals.hpp"
#include "driver/library/transfers.hpp"
#include "driver/repl/array_access.hpp"
#include "driver/repl/display.hpp"
#include "driver/repl/interrupts.hpp"
#include "passes/layout_selection/select_layouts.hpp"
#include "reports/profile_text.hpp"

namespace layc::driver::repl {
namespace {

using Clock = std::chrono::steady_clock;
using WrittenKind = frontend::ast::Statement::Kind;

std::vector<frontend::LiveVariable> live_variables(const std::map<std::string, Declared>& known,
                                                   const std::set<std::string>& names, std::vector<std::string>& used) {
    std::vector<frontend::LiveVariable> variables;
    for (const auto& [name, declared] : known) {
        variables.push_back(declared.for_front_end(names.contains(name)));
        if (variables.back().is_used) used.push_back(name);
    }
    return variables;
}

std::vector<ir::Field> result_fields(const ir::Module& module) {
    const std::optional<ir::Field>& result = module.kernels.front().result;
    return result ? module.records[*result->type.record].fields : std::vector<ir::Field>{};
}

}  // namespace

Statement::Statement(const Compiler& compiler, std::map<std::string, Declared>& known,
                     const frontend::ast::Statement& written, const std::set<std::string>& names,
                     Compiler::Purpose purpose)
    : program_(compiler.statement(live_variables(known, names, used_), written, purpose)) {
    const ir::Module& module = program_.module();
    const std::vector<ir::Kernel::Parameter>& parameters = module.kernels.front().parameters;
    if (written.kind == WrittenKind::Variable) {
        const TypeName type = parameters.size() > used_.size()
                                  ? TypeName{module.array_types[*parameters.back().array_type].name}
                                  : type_name(module, result_fields(module).back().type);
        declared_ = {written.binding->name, type, written.binding->is_mut};
        known.insert_or_assign(declared_->name.text, *declared_);
    }
    if (written.kind == WrittenKind::Evaluate && written.expressions[0].kind == frontend::ast::Expression::Kind::Name &&
        !parameters.empty() && parameters[0].array_type) {
        shown_array_ = used_[0];
    }
}

Milliseconds Statement::run(const Compiler& compiler, Variables& variables) {
    if (!shown_array_) return call(compiler, program_, variables, {});
    Variable& array = variables.at(*shown_array_);
    with_view(compiler, array, [&](const formats::ArrayView& view) { write_to_stdout(array_text(array, view)); });
    return {};
}

Milliseconds Statement::call(const Compiler& compiler, Program& program, Variables& variables,
                             const std::vector<void*>& extra) const {
    compiler.lay_out(program);
    const ir::Module& module = program.module();
    std::vector<Value> results;
    for (const ir::Field& field : result_fields(module)) results.emplace_back(module.records, field);

    std::vector<void*> arguments;
    for (const std::string& name : used_) {
        Variable& variable = variables.at(name);
        variable.array() != nullptr ? arguments.push_back(&variable.array()->descriptor())
                                    : std::get<Value>(variable.contents).add_pointers(arguments);
    }
    std::optional<HostArray> made;
    if (const auto type = declared_ ? find_array_type(module, declared_->type.name) : std::nullopt) {
        made.emplace(empty_array(module, declared_->name.text, *type, compiler.backend));
        arguments.push_back(&made->descriptor());
    }
    arguments.insert(arguments.end(), extra.begin(), extra.end());
    for (Value& result : results) result.add_pointers(arguments);

    const std::string function = module.kernels.front().function;
    const Runner runner = compiler.load(program);
    stop_if_interrupted();
    const ExitOnClosedPipe guard;
    const auto ready = Clock::now();
    runner.call(function, arguments);
    const Milliseconds time = Clock::now() - ready;

    auto result = results.begin();
    for (const std::string& name : used_) {
        Variable& variable = variables.at(name);
        if (variable.is_mutable && variable.array() == nullptr) variable.contents = std::move(*result++);
    }
    if (declared_) {
        variables.insert_or_assign(
            declared_->name.text,
            Variable{*declared_, made ? Variable::Contents(std::move(*made)) : std::move(*result++)});
    }
    write_to_stdout(result == results.end() ? "" : value_text(*result));
    return time;
}

void Statement::profile(const Compiler& compiler, Variables& variables) const {
    Program counting = program_.instrumented();
    ir::Counters counters = counting.counters().front();
    HostArray sums = borrowed_words(ir::sums_parameter, counters.sums);
    HostArray peaks = borrowed_words(ir::peaks_parameter, counters.peaks);
    call(compiler, counting, variables, {&sums.descriptor(), &peaks.descriptor()});

    const Program informed = program_.with_profile({"of this statement", {counters}});
    const ir::Module& module = informed.module();
    write_to_stdout(reports::profile_text(module,
                                          reports::summarize(module, informed.sources(), *informed.options().profile),
                                          passes::explain_orders(module, informed.options())));
}

}  // namespace layc::driver::repl
