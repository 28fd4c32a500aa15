#include "frontend/emit/loans.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "frontend/emit/equal_values.hpp"

namespace layc::frontend {

using namespace ir;

Loan Loans::start(bool is_pin, std::string holder) const {
    const std::list<Op>& ops = builder_.region().ops;
    return {{}, is_pin, std::move(holder), builder_.location, ops.empty() ? nullptr : &ops.back()};
}

Loan Loans::lend(const Parts& value, std::string holder) const {
    Loan loan = start(false, std::move(holder));
    for (const Part& part : value) {
        if (part.is_length() && part.value == Value::None)
            loan.lists.push_back({part.storage, part.leaf, part.indices});
    }
    return loan;
}

Loan Loans::pin(const Parts& place, std::string holder) const {
    Loan loan = start(true, std::move(holder));
    if (place.empty() || place[0].list || place[0].value != Value::None) return loan;
    const Op item{
        .code = Opcode::Load, .operands = place[0].indices, .storage = place[0].storage, .leaf = place[0].leaf};
    if (auto list = list_of(builder_.module(), builder_.function(), item)) loan.lists.push_back(std::move(*list));
    return loan;
}

void Loans::end(const Loan& loan) {
    if (loan.lists.empty()) return;
    std::list<Op>& ops = builder_.region().ops;
    const auto before = std::find_if(ops.rbegin(), ops.rend(), [&](const Op& op) { return &op == loan.after; });
    guard(loan, builder_.region(), before.base());
}

void Loans::guard(const Loan& loan, Region& region, Builder::Position first) {
    const Module& module = builder_.module();
    Function& function = builder_.function();
    for (auto op = first; op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) guard(loan, inner, inner.ops.begin());
        for (const ListPlace& held : loan.lists) {
            if (op->storage != held.array && op->other != held.array) continue;
            if (op->code == Opcode::Resize || op->code == Opcode::Swap) {
                report(loan, op->location,
                       fmt::format("this may remove the elements of '{}' while {} refers to a list in one of them",
                                   function.storage(held.array).name, loan.holder));
            }
            const auto changed = op->code == Opcode::Load ? std::nullopt : list_of(module, function, *op);
            if (!changed || changed->length != held.length || (loan.is_pin && op->leaf != held.length)) continue;
            Builder before(module, function, region, op);
            before.location = op->location;
            keep_apart(loan, held, changed->indices, before);
        }
    }
}

void Loans::keep_apart(const Loan& loan, const ListPlace& held, const Values& indices, Builder& before) {
    const std::string name = before.module().place_name(before.function().storage(held.array), held.length);
    const std::string message =
        fmt::format(loan.is_pin ? fmt::runtime("the length of the list '{}' changes while {} names one of its items")
                                : fmt::runtime("the list '{}' changes while {} refers to it"),
                    name, loan.holder);
    bool is_certain = true;
    Value differ = before.boolean(false);
    for (std::size_t axis = 0; axis < held.indices.size(); ++axis) {
        is_certain &= are_certainly_equal(before.function(), held.indices[axis], indices[axis]);
        differ = before.either(differ, before.apply(Opcode::NotEqual, {held.indices[axis], indices[axis]}));
    }
    is_certain ? report(loan, before.location, message) : void(before.check(differ, {message}));
}

void Loans::report(const Loan& loan, Location location, const std::string& message) {
    if (!reported_.insert(location).second) return;
    diagnostics_.error(location, message)
        .note(loan.location, loan.is_pin ? "the item is named here" : "it is referred to here")
        .help(loan.is_pin ? "use an index instead, as in 'for [k] in list' and 'list[k]'"
                          : "a list is copied only into an element: do that first, or pass an index");
}

}  // namespace layc::frontend
