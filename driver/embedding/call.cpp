// Calling a kernel, once its arguments are known to be what its code assumes.
#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "driver/embedding/states.hpp"

namespace lay::jit {
namespace {

/// An array parameter, or one scalar of a value parameter.
struct Slot {
    std::string name;
    std::size_t parameter;
    const ir::Column* column = nullptr;
    /// Among the arguments.
    std::optional<std::size_t> given = {};
};

/// `values` has the defaults of the value parameters. The names of positional arguments are empty.
std::vector<Slot> match_arguments(const ir::Kernel& kernel, const std::map<std::size_t, driver::Value>& values,
                                  const std::vector<std::string_view>& names) {
    std::vector<Slot> slots;
    for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
        const std::string& root = kernel.parameters[position].field.name;
        if (!values.contains(position)) {
            slots.push_back({root, position});
            continue;
        }
        for (const ir::Column& column : values.at(position).columns())
            slots.push_back({driver::full_name(root, column), position, &column});
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
        const bool is_positional = names[index].empty();
        if (is_positional && index > 0 && !names[index - 1].empty())
            throw Error("an argument without a name cannot follow one with a name");
        if (is_positional && index >= kernel.parameters.size()) {
            throw Error(fmt::format("the kernel '{}' is given {} arguments, but takes at most {}", kernel.name,
                                    names.size(), kernel.parameters.size()));
        }
        const std::string_view name = is_positional ? kernel.parameters[index].field.name : names[index];
        const auto slot = std::ranges::find(slots, name, &Slot::name);
        if (slot == slots.end()) {
            std::vector<std::string> known;
            std::vector<std::string> parts;
            for (const Slot& other : slots) {
                known.push_back(other.name);
                if (kernel.parameters[other.parameter].field.name == name) parts.push_back(other.name);
            }
            if (!parts.empty())
                throw Error(fmt::format("'{}' has parts, so give each by its name: {}", name, driver::listed(parts)));
            throw Error(fmt::format("the kernel '{}' has no parameter '{}'; {}", kernel.name, name,
                                    driver::known_names_hint(name, known, "parameters")));
        }
        if (slot->given) throw Error(fmt::format("'{}' is given twice", name));
        slot->given = index;
    }
    std::vector<std::string> missing;
    for (const Slot& slot : slots) {
        if (!slot.given && (slot.column == nullptr || !values.at(slot.parameter).has_default(*slot.column)))
            missing.push_back(slot.name);
    }
    if (!missing.empty())
        throw Error(fmt::format("the call of '{}' is missing {}", kernel.name, driver::listed(missing)));
    return slots;
}

void set_scalar(driver::Value& value, const Slot& slot, const Number& number) {
    const ir::Bits bits = bits_for(value.scalar(*slot.column), number, slot.name);
    if (const std::size_t cases = value.cases(*slot.column).size(); cases > 0 && bits >= cases)
        throw Error(fmt::format("'{}' is an enum, so it takes a number from 0 to {}", slot.name, cases - 1));
    value.set(*slot.column, bits);
}

std::size_t find_kernel(const std::vector<Kernel>& kernels, std::string_view name) {
    if (const auto found = std::ranges::find(kernels, name, &Kernel::name); found != kernels.end())
        return found - kernels.begin();
    std::vector<std::string> names;
    for (const Kernel& kernel : kernels) names.push_back(kernel.name);
    throw Error(
        fmt::format("the program has no kernel '{}'; {}", name, driver::known_names_hint(name, names, "kernels")));
}

/// The arrays of one call, which are its own for as long as this lasts.
template <class ArrayState>
class Loans {
public:
    /// Kernels are compiled on the promise that what one parameter writes, no other reaches.
    void add(ArrayState& array, const ir::Kernel::Parameter& parameter) {
        const std::string& name = parameter.field.name;
        if (parameter.is_mut && array.is_const)
            throw Error(fmt::format("'{}' is mut, but its array is bound to const memory", name));
        for (const Loan& other : loans_) {
            const auto is_shared = [&](const auto& piece) {
                return std::ranges::any_of(other.array->bound, [&](const auto& its) { return overlap(piece, its); });
            };
            if ((parameter.is_mut || other.parameter->is_mut) &&
                (&array == other.array || std::ranges::any_of(array.bound, is_shared)))
                throw Error(fmt::format("'{}' and '{}' share memory, which is not allowed where one is mut",
                                        other.parameter->field.name, name));
        }
        loans_.emplace_back(&array, &parameter);
    }

    /// Gives the array for each parameter that was added.
    std::vector<driver::LiveArray*> take() {
        // One order for all calls keeps them from waiting for each other in a circle.
        std::map<ArrayState*, bool> is_written;
        for (const Loan& loan : loans_) is_written[loan.array] = loan.parameter->is_mut;
        for (const auto& [array, writes] : is_written)
            writes ? void(writing_.emplace_back(array->mutex)) : void(reading_.emplace_back(array->mutex));

        std::vector<driver::LiveArray*> arrays;
        for (Loan& loan : loans_) {
            const auto contents = loan.array->valid_contents();
            // The kernel may free this memory, or hand it to another array.
            if (!loan.array->bound.empty() && loan.parameter->reshaped)
                loan.stand_in.emplace(contents->kind, contents->memory.copy()).is_pinned = true;
            arrays.push_back(loan.stand_in ? &*loan.stand_in : &loan.array->live);
        }
        return arrays;
    }

    void give_back() {
        for (const Loan& loan : loans_) {
            if (loan.stand_in &&
                loan.stand_in->contents()->memory.extents() != loan.array->live.contents()->memory.extents())
                throw Error(
                    fmt::format("the kernel changed the extents of '{}', which is bound to memory of a fixed size",
                                loan.parameter->field.name));
        }
        for (const Loan& loan : loans_) {
            if (loan.stand_in) loan.array->live.contents()->memory.assign(loan.stand_in->contents()->memory);
        }
    }

private:
    struct Loan {
        Loan(ArrayState* state, const ir::Kernel::Parameter* taker) : array(state), parameter(taker) {}

        ArrayState* array;
        const ir::Kernel::Parameter* parameter;
        std::optional<driver::LiveArray> stand_in;
    };

    std::list<Loan> loans_;
    std::vector<std::unique_lock<std::shared_mutex>> writing_;
    std::vector<std::shared_lock<std::shared_mutex>> reading_;
};

}  // namespace

Result<void> Module::invoke(std::string_view name, const std::vector<Argument>& arguments, bool wants_scalar,
                            const detail::Sink& take) const {
    return guarded([&] {
        const std::size_t index = find_kernel(state_->kernels, name);
        const ir::Kernel& kernel = state_->signatures[index];
        std::optional<driver::Value> result;
        if (kernel.result) result.emplace(state_->records, *kernel.result);
        if (wants_scalar && (!result || result->columns().size() != 1)) {
            throw Error(
                fmt::format("the kernel '{}' returns {}", name,
                            result ? "a " + state_->kernels[index].result + ", so ask for a std::vector of its scalars"
                                   : "nothing"));
        }

        std::map<std::size_t, driver::Value> values;
        for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
            const ir::Kernel::Parameter& parameter = kernel.parameters[position];
            if (!parameter.array_type) values.try_emplace(position, state_->records, parameter.field);
        }
        std::vector<std::string_view> names;
        for (const Argument& argument : arguments) names.emplace_back(argument.name_);
        Loans<Array::State> loans;
        for (const Slot& slot : match_arguments(kernel, values, names)) {
            if (!slot.given) continue;
            const std::string& type = state_->kernels[index].parameters[slot.parameter].type;
            const auto& given = arguments[*slot.given].value_;
            const Array* array = std::get_if<Array>(&given);
            if ((array == nullptr) != (slot.column != nullptr))
                throw Error(fmt::format(
                    "'{}' takes {}", slot.name,
                    array != nullptr ? "a number, not an array" : "an array of the type '" + type + "', not a number"));
            if (array == nullptr) {
                set_scalar(values.at(slot.parameter), slot, std::get<Number>(given));
                continue;
            }
            const ir::Kernel::Parameter& parameter = kernel.parameters[slot.parameter];
            Array::State& state = *array->state_;
            if (state.identity != state_->identity || state.type != parameter.array_type) {
                const std::string other = state.identity != state_->identity
                                              ? "one of another module"
                                              : "a '" + state.live.contents()->kind->name() + "'";
                throw Error(
                    fmt::format("'{}' takes a '{}', not {}; Module::copy converts an array that has the same fields",
                                slot.name, type, other));
            }
            loans.add(state, parameter);
        }

        driver::Engine::Call call{kernel, {}, result ? &*result : nullptr, state_->output};
        const std::vector<driver::LiveArray*> arrays = loans.take();
        auto next = arrays.begin();
        for (std::size_t position = 0; position < kernel.parameters.size(); ++position)
            values.contains(position) ? call.arguments.emplace_back(&values.at(position))
                                      : call.arguments.emplace_back(*next++);
        state_->engine.call(call);
        loans.give_back();
        if (!result) return;
        for (const ir::Column& column : result->columns()) take(number_in(result->scalar(column), result->get(column)));
    });
}

}  // namespace lay::jit
