#include "passes/lower/split_vectors.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/lower/mask_widths.hpp"
#include "passes/rewrite.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

bool is_made_on_demand(const Op& op) {
    return op.code == Opcode::Constant || op.code == Opcode::Splat || op.code == Opcode::Ramp;
}

class Splitter {
public:
    Splitter(const Module& module, Function& function, const Machine& machine)
        : module_(module), function_(function), machine_(machine), mask_widths_(function), scalars_(function) {}

    void run() {
        split(function_.body, {});
        for (const auto& [region, op] : replaced_) region->ops.erase(op);
    }

private:
    /// A vector's pieces. Those of the other width are made on first use, but beside the definition, so that they are
    /// in scope wherever the vector is. Replaced operations stay until the end to mark these places.
    struct Pieces {
        Region* region;
        Position before;
        std::map<Width, Values> by_width;
    };

    int lanes_at(Width width) const { return width == Width::Bits64 ? machine_.lanes() / 2 : machine_.lanes(); }
    /// Such a vector has one piece at either width. At 32 bits, nothing may look at the high lanes of that.
    bool is_short(Value value) const { return function_.type(value).lanes < machine_.lanes(); }
    int piece_count(Value value, Width width) const {
        return std::max(1, function_.type(value).lanes / lanes_at(width));
    }
    bool is_vector(Value value) const { return function_.type(value).is_vector(); }

    /// The width at which it is computed or carried.
    Width own_width(Value value) {
        const Scalar scalar = function_.type(value).scalar;
        return scalar == Scalar::Bool ? mask_widths_.of(value) : width_of(scalar);
    }

    void define(Value value, Region& region, Position before, Width width, Values pieces) {
        for (const Value piece : pieces)
            function_.values[index_of(piece)].name = function_.values[index_of(value)].name;
        pieces_[value] = {&region, before, {{width, std::move(pieces)}}};
    }

    /// At the 64-bit width, 32-bit values come as half registers.
    const Values& pieces(Value value, Width width) {
        Pieces& known = pieces_.at(value);
        if (const auto found = known.by_width.find(width); found != known.by_width.end()) return found->second;
        const Op* op = function_.definition(value);
        Builder builder(module_, function_, *known.region, known.before);
        builder.location = known.before->location;
        const Type type = function_.type(value);
        const bool can_make = type.scalar == Scalar::Bool || width == width_of(type.scalar);
        Values made;
        if (can_make && is_made_on_demand(*op)) {
            const Type piece(type.scalar, lanes_at(width));
            made = op->code == Opcode::Ramp ? ramp_pieces(builder, *op, piece)
                                            : Values(piece_count(value, width), builder.insert(*op, piece));
        } else if (width == Width::Bits64) {
            made = halves(builder, pieces(value, Width::Bits32));
            made.resize(piece_count(value, width));
        } else {
            made = pairs(builder, known.by_width.at(Width::Bits64));
        }
        return known.by_width[width] = std::move(made);
    }

    Values halves(Builder& builder, const Values& wholes) const {
        Values result;
        for (const Value whole : wholes) {
            const Type half(function_.type(whole).scalar, lanes_at(Width::Bits64));
            for (const int side : {0, 1})
                result.push_back(builder.insert({.code = Opcode::Half, .operands = {whole}, .immediate = side}, half));
        }
        return result;
    }

    Values pairs(Builder& builder, const Values& parts) const {
        Values result;
        for (std::size_t index = 0; index < parts.size(); index += 2) {
            const Type whole(function_.type(parts[index]).scalar, lanes_at(Width::Bits32));
            const Value high = parts[std::min(index + 1, parts.size() - 1)];
            result.push_back(builder.insert({.code = Opcode::Concat, .operands = {parts[index], high}}, whole));
        }
        return result;
    }

    static Bits ramp_offset(const Op& ramp, Scalar scalar, int lane) {
        return wrap(scalar, static_cast<Bits>(ramp.immediate) * static_cast<Bits>(lane));
    }

    Values ramp_pieces(Builder& builder, const Op& ramp, Type piece) {
        const auto [entry, is_new] = offset_tables_.try_emplace({piece.scalar, ramp.immediate});
        if (is_new) {
            Storage table{
                .kind = Storage::Kind::Table, .name = "lane_offsets", .type = piece.scalar, .extents = {piece.lanes}};
            for (int lane = 0; lane < piece.lanes; ++lane)
                table.contents.push_back(ramp_offset(ramp, piece.scalar, lane));
            entry->second = function_.new_storage(std::move(table));
        }
        const Value table = builder.insert({.code = Opcode::Table, .storage = entry->second}, Scalar::Pointer);
        const Value offsets = builder.insert(
            {.code = Opcode::Read, .operands = {table}, .immediate = byte_size(piece.scalar), .memory = piece.scalar},
            piece);
        Values result{builder.add(offsets, builder.splat(ramp.operands[0], piece.lanes))};
        for (int lane = piece.lanes; lane < function_.type(ramp.result()).lanes; lane += piece.lanes) {
            result.push_back(builder.add(result[0], builder.constant(piece, ramp_offset(ramp, piece.scalar, lane))));
        }
        return result;
    }

    /// `yielded` are the values, as they were before splitting, that receive the region's Yield.
    void split(Region& region, const Values& yielded) {
        // New operations may appear before one that is still to come, and must not be split again.
        std::vector<Position> originals;
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) originals.push_back(op);
        for (const Position op : originals) {
            scalars_.apply(*op);
            if (info(op->code).effect == Effect::Control) {
                split_control(region, op, yielded);
                continue;
            }
            const auto has_vector = [&](const Values& values) {
                return std::any_of(values.begin(), values.end(), [&](Value value) { return is_vector(value); });
            };
            if (!has_vector(op->operands) && !has_vector(op->results)) continue;
            Builder builder(module_, function_, region, op);
            builder.location = op->location;
            replaced_.emplace_back(&region, op);
            if (is_made_on_demand(*op)) {
                pieces_[op->result()] = {&region, op, {}};
            } else if (op->code == Opcode::Any || op->code == Opcode::MaskBits) {
                scalars_.set(op->result(), reduce_mask(builder, *op));
            } else {
                const Width width = operation_width(*op);
                Values results = repeat(builder, *op, width);
                if (!op->results.empty()) define(op->result(), region, op, width, std::move(results));
            }
        }
    }

    Width operation_width(const Op& op) {
        if (is_arithmetic(op.code)) {
            const Scalar operand = function_.type(op.operands.back()).scalar;
            if (operand == Scalar::Bool) return own_width(op.result());
            return std::max(width_of(operand), width_of(function_.type(op.result()).scalar));
        }
        if ((op.code != Opcode::Load && op.code != Opcode::Store) || op.indices().empty()) {
            throw InternalError("cannot split a vector " + std::string(info(op.code).name) + " in " + function_.name);
        }
        return access_width(function_, op);
    }

    Values repeat(Builder& builder, const Op& op, Width width) {
        const int lanes = lanes_at(width);
        const Value value = op.results.empty() ? op.stored() : op.result();
        const int count = piece_count(value, width);
        const std::size_t ramps = is_access(op.code) && has_regular_indices(function_, op) ? op.indices().size() : 0;
        Values results;
        for (int piece = 0; piece < count; ++piece) {
            Op part = op;
            for (std::size_t index = 0; index < part.operands.size(); ++index) {
                Value& operand = part.operands[index];
                if (!is_vector(operand)) continue;
                operand = index < ramps ? index_ramp(builder, *function_.definition(operand), piece * lanes, lanes)
                                        : pieces(operand, width)[piece];
            }
            if (is_access(op.code) && width == Width::Bits32 && is_short(value)) keep_to_low_lanes(builder, part);
            if (op.results.empty()) {
                builder.insert(std::move(part));
            } else {
                results.push_back(builder.insert(std::move(part), {function_.type(op.result()).scalar, lanes}));
            }
        }
        return results;
    }

    void keep_to_low_lanes(Builder& builder, Op& access) const {
        std::vector<std::int64_t> flags(machine_.lanes());
        std::fill_n(flags.begin(), lanes_at(Width::Bits64), -1);
        const Value is_low =
            builder.less(builder.lanes(Scalar::I32, flags), builder.constant({Scalar::I32, machine_.lanes()}, 0));
        if (std::exchange(access.masked, true)) {
            access.operands.back() = builder.both(access.operands.back(), is_low);
        } else {
            access.operands.push_back(is_low);
        }
    }

    static Value index_ramp(Builder& builder, const Op& ramp, int first_lane, int lanes) {
        Value base = ramp.operands[0];
        if (first_lane > 0)
            base = builder.add(base, builder.constant(Scalar::I64, ramp_offset(ramp, Scalar::I64, first_lane)));
        return builder.ramp(base, ramp.immediate, lanes);
    }

    Value reduce_mask(Builder& builder, const Op& op) {
        const Value mask = op.operands[0];
        const Op* source = function_.definition(mask);
        const Width width = is_short(mask)                ? Width::Bits64
                            : is_comparison(source->code) ? operation_width(*source)
                                                          : own_width(mask);
        const Values& parts = pieces(mask, width);
        Value total = op.code == Opcode::Any ? parts[0] : builder.apply(Opcode::MaskBits, {parts[0]});
        for (std::size_t index = 1; index < parts.size(); ++index) {
            Value part = parts[index];
            if (op.code == Opcode::MaskBits) {
                part = builder.apply(Opcode::MaskBits, {part});
                part = builder.apply(Opcode::Shl, {part, builder.constant(Scalar::U64, index * lanes_at(width))});
            }
            total = builder.either(total, part);
        }
        return op.code == Opcode::Any ? builder.apply(Opcode::Any, {total}) : total;
    }

    /// Gives each vector as the pieces that its target has. The two lists end together.
    void hand_over(Values& given, const Values& targets) {
        Values result;
        for (std::size_t index = 0; index < given.size(); ++index) {
            if (is_vector(given[index])) {
                const Values& parts = pieces(given[index], own_width(targets[targets.size() + index - given.size()]));
                result.insert(result.end(), parts.begin(), parts.end());
            } else {
                result.push_back(given[index]);
            }
        }
        given = std::move(result);
    }

    /// Replaces the vectors among a region's arguments or an operation's results with new pieces.
    void receive(Values& values, Region& region, Position before) {
        Values result;
        for (const Value value : values) {
            const Type type = function_.type(value);
            if (!type.is_vector()) {
                result.push_back(value);
                continue;
            }
            const Width width = own_width(value);
            Values parts;
            for (int lane = 0; lane < type.lanes; lane += lanes_at(width))
                parts.push_back(function_.new_value({type.scalar, lanes_at(width)}));
            result.insert(result.end(), parts.begin(), parts.end());
            define(value, region, before, width, std::move(parts));
        }
        values = std::move(result);
    }

    void split_control(Region& region, Position op, const Values& yielded) {
        if (op->regions.empty())
            return hand_over(op->operands, op->code == Opcode::Leave ? scope_results_.at(op->label) : yielded);
        const bool is_loop = op->code == Opcode::For || op->code == Opcode::Loop;
        const Values targets = is_loop ? op->body().arguments : op->results;
        if (op->code == Opcode::Scope) scope_results_[op->label] = targets;
        hand_over(op->operands, targets);
        receive(op->results, region, std::next(op));
        for (Region& inner : op->regions) receive(inner.arguments, inner, inner.ops.begin());
        function_.define(*op);
        for (Region& inner : op->regions) split(inner, targets);
    }

    const Module& module_;
    Function& function_;
    const Machine& machine_;
    MaskWidths mask_widths_;
    Substitution scalars_;
    std::unordered_map<Value, Pieces> pieces_;
    std::unordered_map<Label, Values> scope_results_;
    std::map<std::pair<Scalar, std::int64_t>, StorageId> offset_tables_;
    std::vector<std::pair<Region*, Position>> replaced_;
};

}  // namespace

void split_vectors(Module& module, Function& function, const Machine& machine) {
    Splitter(module, function, machine).run();
}

}  // namespace layc::passes
