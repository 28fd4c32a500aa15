#include "migrate/analysis/staging.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/reach.hpp"

namespace layc::migrate {
namespace {

class StagingPlanner {
public:
    StagingPlanner(const Context& context, const Flow& flow, const Uses& uses)
        : context_(context), program_(context.program), subject_(context.subject) {
        for (const Access& access : uses.accesses) {
            const SymbolId function = program_.function_of(access.node);
            if (!access.column->is_moved || !subject_.may_see_columns(function)) continue;
            accesses_.insert(access.node);
            const bool is_checked = flow.needs_lookup(access.pointer) || !subject_.always_sees_columns(function);
            (is_checked ? checked_users_ : direct_users_).emplace(function, access.node);
        }
        for (const auto& [element, whole] : uses.wholes) checked_users_.emplace(program_.function_of(element), element);
        for (NodeId id = 0; id < program_.size(); ++id) {
            if (context.is_in_generated(id)) continue;
            if (program_.is_member(id) && program_.symbols[program_[id].symbol].record == subject_.soa + "_t") {
                direct_users_.emplace(program_.function_of(id), id);
            } else if (program_.is(id, Kind::Call) &&
                       (context.is_generated(program_[id].symbol) || uses.staged_arguments.contains(id))) {
                checked_users_.emplace(program_.function_of(id), id);
            }
        }
    }

    Staging staging;

    void plan(NodeId call, const Nodes& arguments) {
        StagedCall staged{call};
        for (const NodeId argument : arguments) {
            const std::optional<Buffer> buffer = buffer_of(argument);
            if (buffer && (buffer->is_read_or_written || buffer->is_freed)) staged.buffers.push_back(*buffer);
        }
        if (staged.buffers.empty()) return;
        if (std::ranges::any_of(staged.buffers, &Buffer::is_read_or_written)) check_callees(staged);
        const bool is_whole = std::ranges::any_of(
            staged.buffers, [](const Buffer& each) { return each.is_read_or_written && !each.bytes; });
        if (is_whole && context_.index.is_parallel(call)) {
            refuse(call, "would have all elements converted for it, while other threads use them");
        } else if (is_whole && context_.index.loop_around(call) != none) {
            context_.problems.warn(program_.at(call),
                                   fmt::format("all of '{}' is converted for each call of {}, which may use any of it",
                                               subject_.name, context_.callee_name(call)));
        }
        staging.calls.push_back(staged);
    }

private:
    void refuse(NodeId call, const std::string& what, const std::string& help = "") const {
        context_.refuse(call,
                        fmt::format("{} is given elements of '{}' as plain structs, but {}", context_.callee_name(call),
                                    subject_.name, what),
                        help);
    }

    /// Whether nothing that runs on the columns can call a library, which might have kept a pointer.
    bool is_isolated() const {
        return std::ranges::all_of(subject_.converted, [&](SymbolId function) {
            return context_.index.is_defined(function) || program_.symbols[function].is_in_system_header;
        });
    }

    std::optional<Buffer> buffer_of(NodeId argument) {
        const NodeId call = program_[argument].parent;
        const Reach reach = reach_of_argument(context_, argument);
        const bool is_outside = !subject_.may_see_columns(program_.function_of(call));
        if (reach.escape != none && !(is_outside && reach.unknown_callee != none && is_isolated())) {
            const std::string there =
                reach.escape == call ? "" : " (at " + context_.problems.place(program_.at(reach.escape)) + ")";
            context_.refuse(
                argument, fmt::format("a pointer into '{}' {}{}", subject_.name, reach.how, there),
                reach.unknown_callee == none
                    ? ""
                    : fmt::format("name that file too, or say with --trust {} that the function keeps no pointer",
                                  context_.name(reach.unknown_callee)));
            return std::nullopt;
        }
        if (reach.is_reallocated) {
            context_.refuse(argument, fmt::format("'{}' is resized here in a way that is not followed", subject_.name),
                            fmt::format("pass '{}' itself to realloc, or to a function that returns what realloc does",
                                        subject_.name));
            return std::nullopt;
        }
        if (reach.is_returned && !program_.is_discarded(call) && !context_.points_to_void(program_[call].type) &&
            !context_.points_to_element(program_[call].type)) {
            refuse(call, "returns a pointer of another type into them");
        }
        Buffer buffer{.argument = program_.argument_index(argument), .is_freed = reach.is_freed};
        if (is_outside || reach.touches.empty()) return buffer;
        buffer.is_read_or_written = true;
        buffer.is_written = !subject_.is_const && std::ranges::any_of(reach.touches, &Touch::writes);
        buffer.bytes = extent_of(reach.touches, argument);
        for (const Touch& touch : reach.touches) {
            if (touch.request == none) continue;
            if (touch.node != call || !subject_.is_single || subject_.is_transitional || !find_waits(touch.request)) {
                refuse(call, "the end of this receive cannot be found",
                       "use its request only in MPI_Wait or MPI_Waitall, or receive into a buffer");
            }
            buffer.request = program_.argument_index(touch.request);
        }
        return buffer;
    }

    std::optional<Product> extent_of(const std::vector<Touch>& touches, NodeId argument) const {
        if (std::ranges::all_of(touches, [&](const Touch& touch) { return touch.product == touches[0].product; }) &&
            touches[0].product) {
            return touches[0].product;
        }
        const Type& pointee = program_.inner(program_[program_.uncast(argument)].type);
        const bool is_one_element =
            context_.is_element(pointee) && std::ranges::all_of(touches, [&](const Touch& touch) {
                return !touch.is_open_ended && touch.offset.is_constant() && touch.offset.low >= 0 &&
                       touch.size.is_constant() && touch.offset.low + touch.size.low <= pointee.size;
            });
        return is_one_element ? std::optional(Product{.counts_elements = true}) : std::nullopt;
    }

    /// Whether the variable that holds a request is only ever given to MPI to start something, and to wait for it.
    bool find_waits(NodeId request) {
        while (!program_.is(request, Kind::Reference) && program_[request].end > request + 1) ++request;
        if (!program_.is(request, Kind::Reference) ||
            program_.symbols[program_[request].symbol].kind == Symbol::Kind::Parameter) {
            return false;
        }
        bool is_awaited = false;
        for (const NodeId mention : context_.index[program_[request].symbol].mentions) {
            NodeId user = mention;
            while (user != none && !program_.is(user, Kind::Call) && !program_.is(user, Kind::Assign))
                user = program_[user].parent;
            if (program_.is(user, Kind::Assign) && program_.encloses(user + 1, mention)) continue;
            if (!program_.is(user, Kind::Call) || program_[user].symbol == none) return false;
            const std::string& name = context_.name(program_[user].symbol);
            const bool waits =
                name.find("MPI_Wait") != std::string::npos && (name.ends_with("Wait") || name.ends_with("Waitall"));
            if (!waits && name.find("MPI_I") == std::string::npos && name != "free") return false;
            if (waits && !context_.is_generated(program_[user].symbol)) staging.waits.insert(user);
            is_awaited |= waits;
        }
        return is_awaited;
    }

    Symbols functions_run_by(NodeId call) const {
        // Trust covers a function, but not those that it is given to call.
        Symbols functions;
        if (std::ranges::count(context_.options.trusted, context_.name(program_[call].symbol)) == 0)
            functions.insert(program_[call].symbol);
        for (const NodeId argument : program_.children(call)) {
            const bool is_function = program_.type(argument).kind == Type::Kind::Function ||
                                     program_.inner(program_[argument].type).kind == Type::Kind::Function;
            if (argument == call + 1 || !is_function) continue;
            const NodeId value =
                program_.is(program_.uncast(argument), Kind::Address) ? program_.uncast(argument) + 1 : argument;
            const SymbolId named = program_.named(program_.uncast(value));
            const bool is_known = named != none && program_.symbols[named].kind == Symbol::Kind::Function;
            for (SymbolId id = 0; id < static_cast<SymbolId>(program_.symbols.size()); ++id) {
                const bool may_compare =
                    context_.index[id].is_address_taken && program_.symbols[id].parameters.size() >= 2 &&
                    program_.types[program_.symbols[program_.symbols[id].parameters[0]].type].kind ==
                        Type::Kind::Pointer;
                if (is_known ? id == named : may_compare) functions.insert(id);
            }
        }
        return context_.index.called_from(functions);
    }

    void check_callees(StagedCall& staged) const {
        const Symbols functions = functions_run_by(staged.call);
        staged.hides_columns = !subject_.is_const && std::ranges::any_of(functions, [&](SymbolId each) {
            return checked_users_.contains(each);
        });
        for (Buffer& buffer : staged.buffers) {
            if (!staged.hides_columns) break;
            buffer.bytes.reset();
            buffer.is_written = true;
        }
        const bool writes = std::ranges::any_of(staged.buffers, &Buffer::is_written);
        for (const SymbolId function : functions) {
            for (auto [entry, last] = direct_users_.equal_range(function); entry != last; ++entry) {
                if (!writes && is_only_read(entry->second)) continue;
                return refuse(staged.call,
                              fmt::format("meanwhile '{}' uses the array itself (at {})", context_.name(function),
                                          context_.problems.place(program_.at(entry->second))));
            }
        }
        for (const NodeId argument : program_.children(staged.call)) {
            const auto access = accesses_.lower_bound(argument);
            const bool points_to_member = program_.is_pointer(argument) && access != accesses_.end() &&
                                          program_.encloses(argument, *access) && !is_only_read(*access);
            if (writes && points_to_member) refuse(staged.call, "also a pointer into a column");
        }
    }

    bool is_only_read(NodeId member) const {
        NodeId object = member;
        while (true) {
            NodeId user = program_.user(object);
            if (program_.is(user, Kind::Decay)) {
                if (!program_.is(program_.user(user), Kind::Subscript)) return false;
                user = program_.user(user);
            } else if (!program_.is(user, Kind::Member) &&
                       !(program_.is(user, Kind::Subscript) && program_.is_pointer(object) &&
                         !accesses_.contains(object))) {
                return !program_.is_written(object) && !program_.is(user, Kind::Address);
            }
            object = user;
        }
    }

    const Context& context_;
    const Program& program_;
    const Subject& subject_;
    std::set<NodeId> accesses_;
    /// By function: the uses that go straight to a column, and those that first test where the element is.
    std::multimap<SymbolId, NodeId> direct_users_;
    std::multimap<SymbolId, NodeId> checked_users_;
};

}  // namespace

Staging plan_staging(const Context& context, const Lifetime& lifetime, const Flow& flow, const Uses& uses) {
    StagingPlanner planner(context, flow, uses);
    for (const auto& [call, arguments] : uses.staged_arguments) {
        const auto allocation = lifetime.allocations.find(call);
        if (allocation == lifetime.allocations.end()) {
            planner.plan(call, arguments);
        } else if (arguments != Nodes{context.program.argument(call, std::max(allocation->second.old_block, 0))} ||
                   allocation->second.old_block < 0) {
            context.refuse(call, fmt::format("this allocator is also given a pointer into '{}'", context.subject.name),
                           "allocate into a local, copy the elements, and then assign the local");
        }
    }
    return std::move(planner.staging);
}

}  // namespace layc::migrate
