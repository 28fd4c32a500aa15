#include "migrate/analysis/lifetime.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/library.hpp"
#include "migrate/analysis/reach.hpp"

namespace layc::migrate {
namespace {

constexpr std::size_t deepest_allocator = 4;

/// Recognises the library's allocators, and the program's own functions that hand on what one of those returns.
class AllocatorFinder {
public:
    explicit AllocatorFinder(const Context& context) : context_(context), program_(context.program) {}

    std::optional<Allocation> of(NodeId call, std::size_t depth = 0) const {
        if (!program_.is(call, Kind::Call) || program_[call].symbol == none || depth > deepest_allocator)
            return std::nullopt;
        const SymbolId function = program_[call].symbol;
        const std::string& name = context_.name(function);
        if (const auto named = context_.options.allocators.find(name); named != context_.options.allocators.end()) {
            if (program_.argument(call, named->second) == none) return std::nullopt;
            return Allocation{.call = call, .bytes = Product{{named->second}}, .touches_contents = true};
        }
        if (context_.index.is_defined(function)) return of_wrapper(call, depth);
        const auto rule = allocator_rule(name);
        if (!rule || program_.argument(call, rule->factors.back()) == none) return std::nullopt;
        return Allocation{
            .call = call,
            .bytes = Product{{rule->factors.begin(), rule->factors.end()}},
            .old_block = rule->old_block,
            .result_place = rule->result_place,
            .is_standard = name.ends_with("alloc") && !name.starts_with("fftw") && !name.starts_with("_mm")};
    }

    /// The allocator that is given the address of this mention, as `posix_memalign` is.
    std::optional<Allocation> filling(NodeId mention, std::size_t depth = 0) const {
        NodeId argument = program_.user(mention);
        if (!program_.is(argument, Kind::Address)) return std::nullopt;
        while (program_.is(program_.user(argument), Kind::Cast)) argument = program_.user(argument);
        const auto found = of(program_.user(argument), depth);
        const bool fills = found && found->result_place == program_.argument_index(program_.wrapped(argument));
        return fills ? found : std::nullopt;
    }

    /// Whether the value is null or comes from an allocator, directly or through one local. Collects those calls.
    bool collect(NodeId value, std::vector<Allocation>& found, std::size_t depth, SymbolId through = none) const {
        value = program_.uncast(value);
        if (value == none) return false;
        if (program_.is_null(value)) return true;
        if (program_.is(value, Kind::Conditional)) {
            return collect(program_.child(value, 1), found, depth, through) &&
                   collect(program_.child(value, 2), found, depth, through);
        }
        if (program_.is(value, Kind::Call) && program_[value].symbol != none &&
            context_.name(program_[value].symbol) == "memset") {
            return collect(program_.argument(value, 0), found, depth, through);
        }
        if (const auto allocation = of(value, depth)) {
            found.push_back(*allocation);
            return allocation->result_place < 0;
        }
        if (!program_.is(value, Kind::Reference)) return false;
        if (through != none) {
            // `larger = realloc(buffer, …); buffer = larger;`
            const auto resize = of(program_.uncast(only_value(context_, value)), depth);
            if (resize) found.push_back(*resize);
            return resize && resizes(*resize, through);
        }
        const SymbolId local = program_[value].symbol;
        if (program_.symbols[local].function == none || program_.symbols[local].is_static) return false;
        for (const NodeId mention : context_.index.within(context_.index[local].mentions, program_[value].root)) {
            if (!program_.is(program_.user(mention), Kind::Address)) continue;
            const auto allocation = filling(mention, depth);
            if (!allocation) return false;
            found.push_back(*allocation);
        }
        const auto writes = context_.index.within(context_.index[local].writes, program_[value].root);
        const bool are_fresh = std::ranges::all_of(
            writes, [&](NodeId write) { return collect(context_.index.value_of(write), found, depth, local); });
        // A parameter has its caller's value at first, which is in order only if that is the block being resized.
        return are_fresh && (program_.symbols[local].kind == Symbol::Kind::Local ||
                             (!found.empty() && resizes(found.back(), local)));
    }

private:
    bool resizes(const Allocation& allocation, SymbolId block) const {
        return allocation.old_block >= 0 &&
               program_.named(program_.uncast(program_.argument(allocation.call, allocation.old_block))) == block;
    }

    int parameter_index(NodeId node, SymbolId function) const {
        const std::vector<SymbolId>& parameters = program_.symbols[function].parameters;
        const auto found = std::ranges::find(parameters, program_.named(program_.uncast(node)));
        return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
    }

    /// An allocator for any type may round a size up, or make 0 into 1. Its callers can count only on what they asked
    /// for.
    std::optional<Product> requested_size(const Nodes& factors, SymbolId function) const {
        Product product;
        bool multiplies = false;
        bool divides = false;
        Nodes pending = factors;
        for (std::size_t next = 0; next < pending.size() && next < 2 * deepest_allocator; ++next) {
            for (NodeId at = pending[next]; at < program_[pending[next]].end; ++at) {
                if (program_.is(at, Kind::Call) || program_.is_member(at)) return std::nullopt;
                multiplies |= program_.is(at, Operation::Multiply);
                divides |= program_.is(at, Operation::Divide);
                if (const NodeId value = only_value(context_, at); value != none) pending.push_back(value);
                const int index = program_.is(at, Kind::Reference) ? parameter_index(at, function) : -1;
                if (index >= 0 && !product.arguments.contains(index)) product.arguments.insert(index);
            }
        }
        const bool is_product = (multiplies && !divides) || factors.size() == 2;
        return product.arguments.size() == (is_product ? 2 : 1) ? std::optional(product) : std::nullopt;
    }

    std::optional<Product> outer_size(const Allocation& inner, NodeId call) const {
        if (!inner.bytes) return std::nullopt;
        Nodes factors;
        for (const int index : inner.bytes->arguments) factors.push_back(program_.argument(inner.call, index));
        const SymbolId function = program_[call].symbol;
        auto product = product_of(context_, factors, std::span(&call, 1), call);
        if (!product && context_.points_to_void(program_[call].type)) product = requested_size(factors, function);
        if (!product || (product->counts_elements && inner.bytes->counts_elements)) return std::nullopt;
        product->constant *= inner.bytes->constant;
        product->counts_elements |= inner.bytes->counts_elements;
        return product;
    }

    std::optional<Allocation> of_wrapper(NodeId call, std::size_t depth) const {
        const SymbolId function = program_[call].symbol;
        std::vector<Allocation> inners;
        for (const NodeId statement : context_.index[function].returns) {
            if (!collect(statement + 1, inners, depth + 1)) return std::nullopt;
        }
        if (inners.empty()) return std::nullopt;
        Allocation result{.call = call, .bytes = outer_size(inners[0], call), .inner = inners[0].call};
        for (const Allocation& inner : inners) {
            const Reach reach = inner.result_place < 0 ? reach_in_function(context_, inner.call) : Reach{};
            if (reach.escape != none) return std::nullopt;
            result.touches_contents |= inner.touches_contents || inner.result_place >= 0 || !reach.touches.empty();
            if (outer_size(inner, call) != result.bytes) result.bytes.reset();
            if (inner.old_block < 0) continue;
            const NodeId old_block = program_.argument(inner.call, inner.old_block);
            const int index = parameter_index(old_block, function);
            // A loader that grows its own buffer returns a fresh block all the same.
            if (index < 0 && context_.is_plain_local(program_.named(program_.uncast(old_block)))) continue;
            if (index < 0 || program_.argument(call, index) == none) return std::nullopt;
            const Reach old_reach = reach_of_argument(context_, program_.argument(call, index));
            if (old_reach.escape != none) return std::nullopt;
            result.old_block = index;
            result.touches_contents |= !old_reach.touches.empty();
        }
        return result;
    }

    const Context& context_;
    const Program& program_;
};

class LifetimeFinder {
public:
    explicit LifetimeFinder(const Context& context)
        : context_(context), program_(context.program), allocators_(context), name_(context.subject.name) {}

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
        if (const auto filler = allocators_.filling(mention)) {
            lifetime_.allocations[filler->call] = *filler;
            lifetime_.replacements.push_back(filler->call);
        } else if (program_.is(user, Kind::Address) && !context_.subject.is_fixed) {
            context_.refuse(user, fmt::format("the address of '{}' is taken, so it may change out of sight", name_),
                            "return the new block, and assign it");
        } else if (const auto resize = allocators_.of(call); resize && is_resize(*resize)) {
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
        } else if (const auto allocation = allocators_.of(value)) {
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
            allocators_.collect(statement + 1, adoption.allocations, 1);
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
        if (!allocators_.collect(value, adoption.allocations, 0) || !have_sizes(adoption) ||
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
    AllocatorFinder allocators_;
    const std::string& name_;
    Lifetime lifetime_;
};

}  // namespace

Lifetime find_lifetime(const Context& context) { return LifetimeFinder(context).find(); }

}  // namespace layc::migrate
