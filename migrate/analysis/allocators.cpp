#include "migrate/analysis/allocators.hpp"

#include <algorithm>

#include "migrate/analysis/library.hpp"
#include "migrate/analysis/reach.hpp"

namespace layc::migrate {
namespace {

constexpr std::size_t deepest_allocator = 4;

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

    std::optional<Allocation> filling(NodeId mention, std::size_t depth = 0) const {
        NodeId argument = program_.user(mention);
        if (!program_.is(argument, Kind::Address)) return std::nullopt;
        while (program_.is(program_.user(argument), Kind::Cast)) argument = program_.user(argument);
        const auto found = of(program_.user(argument), depth);
        const bool fills = found && found->result_place == program_.argument_index(program_.wrapped(argument));
        return fills ? found : std::nullopt;
    }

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

}  // namespace

std::optional<Allocation> allocation_at(const Context& context, NodeId call) {
    return AllocatorFinder(context).of(call);
}

std::optional<Allocation> allocation_filling(const Context& context, NodeId mention) {
    return AllocatorFinder(context).filling(mention);
}

bool collect_allocations(const Context& context, NodeId value, std::vector<Allocation>& found, std::size_t depth) {
    return AllocatorFinder(context).collect(value, found, depth);
}

}  // namespace layc::migrate
