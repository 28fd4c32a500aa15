#include "migrate/analysis/lifetime.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/reach.hpp"

namespace layc::migrate {
namespace {

class LifetimeFinder {
public:
    explicit LifetimeFinder(const Context& context)
        : context_(context), program_(context.program), name_(context.subject.name) {}

    Lifetime find() {
        const Index::Entry& entry = context_.index[context_.subject.array];
        for (const NodeId mention : entry.mentions) {
            if (!context_.is_in_generated(mention)) check_mention(mention);
        }
        for (const NodeId write : entry.writes) {
            if (context_.subject.is_fixed) continue;
            if (program_.is(write, Kind::Update)) {
                context_.refuse(
                    write, fmt::format("this moves '{}', whose indices would then not be those of its columns", name_),
                    "move a pointer of its own instead");
            } else {
                add_value(write, context_.index.value_of(write));
            }
        }
        std::ranges::sort(lifetime_.replacements);
        return std::move(lifetime_);
    }

private:
    NodeId receiving_call(NodeId argument) const {
        while (program_.is(program_.user(argument), Kind::Cast)) argument = program_.user(argument);
        return program_.is(program_.user(argument), Kind::Call) ? program_.user(argument) : none;
    }

    void check_mention(NodeId mention) {
        const NodeId user = program_.user(mention);
        const NodeId call = receiving_call(program_.is(user, Kind::Address) ? user : mention);
        if (call != none && context_.is_generated(program_[call].symbol)) return;
        if (const auto filler = allocation_filling(context_, mention)) {
            lifetime_.allocations[filler->call] = *filler;
            lifetime_.replacements.push_back(filler->call);
        } else if (program_.is(user, Kind::Address) && !context_.subject.is_fixed) {
            context_.refuse(user, fmt::format("the address of '{}' is taken, so it may change out of sight", name_),
                            "return the new block, and assign it");
        } else if (const auto resize = allocation_at(context_, call); resize && is_resize(*resize)) {
            lifetime_.allocations[call] = *resize;
        }
    }

    bool is_resize(const Allocation& allocation) const {
        return allocation.bytes && allocation.old_block >= 0 &&
               context_.is_array(program_.uncast(program_.argument(allocation.call, allocation.old_block)));
    }

    /// Whether it is the array as it is, or resized.
    bool is_same_block(NodeId value) const {
        value = program_.uncast(value);
        if (value == none) return false;
        if (context_.is_array(value) || lifetime_.allocations.contains(value)) return true;
        return program_.is(value, Kind::Call) && context_.is_generated(program_[value].symbol) &&
               std::ranges::any_of(program_.children(value),
                                   [&](NodeId each) { return context_.is_array(program_.uncast(each)); });
    }

    void add_value(NodeId write, NodeId value) {
        value = program_.uncast(value);
        if (program_.is_null(value) || program_.is(value, Kind::Statement)) return;
        if (program_.is(value, Kind::Conditional)) {
            add_value(write, program_.child(value, 1));
            add_value(write, program_.child(value, 2));
        } else if (program_.is(value, Kind::Call) && context_.is_generated(program_[value].symbol)) {
            add_migrated(write, value);
        } else if (program_.is(value, Operation::Comma) && program_.is(program_.bare(value + 1), Kind::Assign) &&
                   context_.subject.soa_symbol != none &&
                   program_.named(program_.bare(value + 1) + 1) == context_.subject.soa_symbol) {
            lifetime_.replacements.push_back(write);
        } else if (context_.is_array(value) && program_.is(write, Kind::Assign)) {
            if (context_.subject.holder == nullptr) return;
            lifetime_.transfers.push_back(write);
            lifetime_.replacements.push_back(write);
        } else if (const auto allocation = allocation_at(context_, value)) {
            add_allocation(write, *allocation);
        } else if (!add_local(write, value)) {
            refuse_value(write, value);
        }
    }

    void add_migrated(NodeId write, NodeId call) {
        if (!is_same_block(call)) lifetime_.replacements.push_back(write);
        if (!context_.name(program_[call].symbol).ends_with("_adopt")) return;
        const SymbolId local = program_.named(program_.uncast(program_.argument(call, 1)));
        if (local != none) lifetime_.adopted_locals.emplace(local, write);
    }

    void add_allocation(NodeId write, const Allocation& allocation) {
        if (is_resize(allocation)) {
            lifetime_.restorations.push_back(write);
            return;
        }
        lifetime_.replacements.push_back(write);
        if (allocation.old_block >= 0 && !program_.is_null(program_.argument(allocation.call, allocation.old_block))) {
            return refuse_value(write, allocation.call);
        }
        if (program_.is(write, Kind::FieldValue)) return add_initializer(write, allocation);
        if (allocation.bytes) {
            lifetime_.allocations[allocation.call] = allocation;
            return;
        }
        // The size is noted where the callee allocates, and so in a global.
        Adoption adoption{write};
        const SymbolId function = program_[allocation.call].symbol;
        for (const NodeId statement : context_.index[function].returns)
            collect_allocations(context_, statement + 1, adoption.allocations, 1);
        const bool is_sound = context_.subject.is_single &&
                              context_.points_to_element(program_[allocation.call].type) &&
                              !context_.index.called_from(context_.index[function].callees).contains(function) &&
                              !context_.index.is_parallel(allocation.inner) && has_one_block(adoption) &&
                              program_.uncast(context_.index.value_of(write)) == allocation.call;
        if (!is_sound) return refuse_value(write, allocation.call);
        lifetime_.adoptions.push_back(adoption);
    }

    /// Whether the last size noted is that of the block that is returned.
    bool has_one_block(const Adoption& adoption) const {
        Symbols returned;
        for (const NodeId statement : context_.index[program_.function_of(adoption.allocations[0].call)].returns) {
            returned.insert(program_.named(program_.uncast(statement + 1)));
        }
        returned.erase(none);
        return returned.size() <= 1 && have_sizes(adoption);
    }

    static bool have_sizes(const Adoption& adoption) {
        return std::ranges::all_of(adoption.allocations, [](const Allocation& each) { return each.bytes.has_value(); });
    }

    /// `struct sim s = {.P = malloc(…)}`
    void add_initializer(NodeId write, const Allocation& allocation) {
        const NodeId variable = program_[program_[write].parent].parent;
        if (!program_.is(variable, Kind::Variable) || !allocation.bytes) {
            context_.refuse(write, fmt::format("'{}' gets its memory inside a larger initializer", name_),
                            "assign it in a statement of its own");
            return;
        }
        lifetime_.adoptions.push_back({write, {allocation}, program_[variable].symbol});
    }

    bool add_local(NodeId write, NodeId value) {
        if (!program_.is(value, Kind::Reference) || program_.is(write, Kind::FieldValue)) return false;
        const SymbolId local = program_[value].symbol;
        if (program_.symbols[local].kind != Symbol::Kind::Local) return false;
        const auto writes = context_.index.within(context_.index[local].writes, program_[write].root);
        if (context_.is_plain_local(local) && std::ranges::all_of(writes, [&](NodeId each) {
                return is_same_block(context_.index.value_of(each)) || program_.is_null(context_.index.value_of(each));
            })) {
            lifetime_.restorations.push_back(write);
            return true;
        }
        Adoption adoption{write, {}, local};
        if (!collect_allocations(context_, value, adoption.allocations, 0) || !have_sizes(adoption) ||
            program_.uncast(context_.index.value_of(write)) != value) {
            return false;
        }
        for (const Allocation& allocation : adoption.allocations) {
            const NodeId loop = context_.index.loop_around(write);
            if (allocation.call > write || (loop != none && !program_.encloses(loop, allocation.call)) ||
                is_resize(allocation)) {
                return false;
            }
        }
        if (has_other_holders(local, write)) return false;
        lifetime_.adoptions.push_back(adoption);
        lifetime_.adopted_locals.emplace(local, write);
        lifetime_.replacements.push_back(write);
        return true;
    }

    /// A copy of the pointer from before the write would still be taken for one to plain structs after it.
    bool has_other_holders(SymbolId local, NodeId write) const {
        for (const NodeId mention : context_.index.within(context_.index[local].mentions, program_[write].root)) {
            if (mention > write || program_.is_written(mention) || program_.is(program_.user(mention), Kind::Address))
                continue;
            const Reach reach = reach_in_function(context_, mention);
            if (reach.escape != none) return true;
            for (const SymbolId holder : reach.holders) {
                const auto mentions = context_.index.within(context_.index[holder].mentions, program_[write].root);
                if (holder != local && !mentions.empty() && mentions.back() > write) return true;
            }
        }
        return false;
    }

    void refuse_value(NodeId write, NodeId value) const {
        if (program_.is(value, Kind::Call)) {
            context_.refuse(write,
                            fmt::format("'{}' gets a block from {}, of a size that cannot be told or that other "
                                        "pointers may share",
                                        name_, context_.callee_name(value)),
                            "if that function is an allocator, say so with --allocator");
        } else {
            context_.refuse(write, fmt::format("'{}' is made to point at other memory, which has no columns", name_),
                            "copy the elements instead, or assign it only what an allocator returns");
        }
    }

    const Context& context_;
    const Program& program_;
    const std::string& name_;
    Lifetime lifetime_;
};

}  // namespace

Lifetime find_lifetime(const Context& context) { return LifetimeFinder(context).find(); }

}  // namespace layc::migrate
