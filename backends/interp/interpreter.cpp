#include "backends/interp/interpreter.hpp"

#include "backends/interp/frame.hpp"
#include "backends/interp/preconditions.hpp"
#include "ir/array_operations.hpp"
#include "support/diagnostics.hpp"

namespace layc::interp {
namespace {

using namespace ir;

/// An Update that no pass has resolved means what it would in a serial loop.
void spell_out_updates(const Module& module, Function& function, Region& region) {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) spell_out_updates(module, function, inner);
        if (op->code != Opcode::Update) continue;
        Builder builder(module, function, region, op);
        builder.location = op->location;
        const Value before = builder.load(op->storage, op->leaf, {op->indices().begin(), op->indices().end()});
        const Value after = builder.apply(op->combine, {before, op->stored()});
        check_limits(builder, op->storage, op->leaf, after);
        op->code = Opcode::Store;
        op->operands.back() = after;
    }
}

class Interpreter final : public Executable {
public:
    explicit Interpreter(Module module) : module_(std::move(module)) {
        for (Function& function : module_.functions) {
            spell_out_updates(module_, function, function.body);
            const Program& program = programs_.emplace_back(decode(module_, function));
            if (program.is_memory_ir && function.kind != Function::Kind::Accessor) require_memory_ir(function);
        }
    }

    bool call(const std::string& function, lay::Context& context, void** arguments) override {
        for (const Program& program : programs_) {
            if (program.function->name == function && program.function->kind == Function::Kind::Entry) {
                return Frame(programs_, program, context).run_entry(arguments);
            }
        }
        throw InternalError("the module has no entry named " + function);
    }

private:
    Module module_;
    std::vector<Program> programs_;
};

}  // namespace

std::unique_ptr<Executable> load(Module module) { return std::make_unique<Interpreter>(std::move(module)); }

}  // namespace layc::interp
