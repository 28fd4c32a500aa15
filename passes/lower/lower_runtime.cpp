#include "passes/lower/lower_runtime.hpp"

#include <algorithm>
#include <map>

#include "ir/array_operations.hpp"
#include "passes/lower/descriptor.hpp"
#include "passes/lower/memory_builder.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr std::int64_t word = 8;
constexpr std::size_t values_per_print = 3;

class RuntimeLowering {
public:
    RuntimeLowering(const Module& module, Function& function)
        : module_(module), function_(function), entry_(module, function, prologue_) {
        entry_.location = function.location;
    }

    void run() {
        bind_parameters();
        rewrite(module_, function_, [&](Builder& builder, Op& op) { return lower(builder, op); });
        function_.body.ops.splice(function_.body.ops.begin(), prologue_.ops);
    }

private:
    void bind_parameters() {
        Values& arguments = function_.body.arguments;
        if (function_.kind == Function::Kind::Accessor) {
            arguments.insert(arguments.begin(), function_.new_value(Scalar::Pointer, "array"));
            places_[function_.parameters.front()] = arguments.front();
            return;
        }
        arguments = {function_.new_value(Scalar::Pointer, "arguments")};
        std::int64_t offset = 0;
        for (const StorageId parameter : function_.parameters) {
            set_place(parameter, read_at(entry_, arguments[0], offset, Scalar::Pointer));
            offset += word;
        }
    }

    void set_place(StorageId storage, Value pointer) {
        places_[storage] = pointer;
        function_.values[index_of(pointer)].name = function_.storage(storage).name;
    }

    /// An array's descriptor, or the scalars of an argument or result.
    Value place(StorageId storage) {
        if (!places_.contains(storage)) {
            // An accessor has no context. Its only array of its own is an arena, from a Renew to a Release.
            set_place(storage, function_.kind == Function::Kind::Accessor ? stack_memory(entry_, descriptor::size)
                                                                          : hold(entry_, Routine::Temporaries, 1));
        }
        return places_[storage];
    }

    std::optional<Values> lower(Builder& builder, const Op& op) {
        switch (op.code) {
            case Opcode::Check: fail_unless(builder, op.operands[0], op.text, std::span(op.operands).subspan(1)); break;
            case Opcode::Print: print(builder, op); break;
            case Opcode::Extent: return Values{extent(builder, op.storage, op.immediate)};
            case Opcode::Capacity: return Values{capacity(builder, op.storage)};
            case Opcode::Stride:
                return Values{
                    read_at(builder, place(op.storage), descriptor::strides_offset + word * op.immediate, Scalar::I64)};
            case Opcode::Block: return Values{block(builder, op)};
            case Opcode::Descriptor: return Values{place(op.storage)};
            case Opcode::Bind: places_[op.storage] = op.operands[0]; break;
            case Opcode::Spares: return Values{spares()};
            case Opcode::Allocate: allocate(builder, op); break;
            case Opcode::Resize:
                refuse_negative(builder, op);
                set_length(builder, op.storage, op.operands[0]);
                break;
            case Opcode::Append: {
                const Value length = extent(builder, op.storage, 0);
                set_length(builder, op.storage, builder.add(length, builder.index(1)));
                return Values{length};
            }
            case Opcode::Release: call(builder, Routine::Release, {place(op.storage)}); break;
            case Opcode::Swap: call(builder, Routine::Swap, {place(op.storage), place(op.other)}); break;
            case Opcode::Take: return Values{take(builder, op)};
            case Opcode::Renew: renew(builder, op); break;
            default: return std::nullopt;
        }
        return Values{};
    }

    Value spares() { return hold(entry_, Routine::Temporaries, descriptor::max_workers * descriptor::spare_spacing); }

    static void print(Builder& builder, const Op& op) {
        std::size_t done = 0;
        do {
            const std::size_t count = std::min(values_per_print, op.operands.size() - done);
            const std::size_t pieces = done + count == op.operands.size() ? count + 1 : count;
            const auto text = std::span(op.text).subspan(done, pieces);
            call_with_message(builder, Routine::Print, "", {text.begin(), text.end()},
                              std::span(op.operands).subspan(done, count));
            done += count;
        } while (done < op.operands.size());
    }

    Value extent(Builder& builder, StorageId array, std::int64_t axis) {
        return read_at(builder, place(array), descriptor::extents_offset + word * axis, Scalar::I64);
    }

    Value capacity(Builder& builder, StorageId array) {
        return read_at(builder, place(array), descriptor::capacity_offset, Scalar::I64);
    }

    Value block(Builder& builder, const Op& op) {
        const Value array = place(op.storage);
        if (!function_.storage(op.storage).is_array()) return array;
        Value entry = offset_by(builder, read_at(builder, array, descriptor::blocks_offset, Scalar::Pointer),
                                word * op.immediate);
        if (function_.kind != Function::Kind::Accessor || op.storage != function_.parameters.front()) {
            // This may have moved out of a loop over an empty array, which has no table of blocks.
            entry = builder.select(builder.equal(capacity(builder, op.storage), builder.index(0)), array, entry);
        }
        return read_at(builder, entry, 0, Scalar::Pointer);
    }

    Value format(Builder& builder, StorageId array) {
        const int type = function_.storage(array).array_type;
        if (!formats_.contains(type)) {
            const std::vector<Bits> table = format_table(module_.array_types[type].layout);
            formats_[type] = function_.new_storage(
                {.kind = Storage::Kind::Table, .name = "format", .extents = {std::ssize(table)}, .contents = table});
        }
        return builder.insert({.code = Opcode::Table, .storage = formats_[type]}, Scalar::Pointer);
    }

    void refuse_negative(Builder& builder, const Op& op) const {
        for (const Value& extent : std::span(op.operands).first(module_.rank(function_.storage(op.storage)))) {
            fail_unless(builder, builder.less_equal(builder.index(0), extent),
                        negative_extent_text(function_.storage(op.storage).name), {&extent, 1});
        }
    }

    void allocate(Builder& builder, const Op& op) {
        refuse_negative(builder, op);
        const std::int64_t rank = module_.rank(function_.storage(op.storage));
        const Value extents = stack_memory(builder, word * std::ssize(op.operands));
        for (std::int64_t index = 0; index < std::ssize(op.operands); ++index)
            write_at(builder, extents, word * index, op.operands[index]);
        const Value done = call(builder, Routine::Allocate,
                                {place(op.storage), format(builder, op.storage), extents, builder.index(rank)});
        fail_unless(builder, done, out_of_memory_text(function_.storage(op.storage).name));
    }

    Value take(Builder& builder, const Op& op) {
        const Value start =
            call(builder, Routine::Take, joined({place(op.storage), format(builder, op.storage)}, op.operands));
        fail_unless(builder, builder.less_equal(builder.index(0), start),
                    out_of_memory_text(function_.storage(op.storage).name));
        return start;
    }

    void renew(Builder& builder, const Op& op) {
        const Values arenas{place(op.storage), place(op.other), format(builder, op.storage)};
        fail_unless(builder, call(builder, Routine::Renew, joined(arenas, op.operands)),
                    out_of_memory_text(function_.storage(op.storage).name));
    }

    void set_length(Builder& builder, StorageId array, Value length) {
        Op& growth = builder.when(builder.less(capacity(builder, array), length), [&] {
            const Value done = call(builder, Routine::Resize, {place(array), format(builder, array), length});
            fail_unless(builder, done, out_of_memory_text(function_.storage(array).name));
        });
        growth.cold = true;
        write_at(builder, place(array), descriptor::extents_offset, length);
    }

    const Module& module_;
    Function& function_;
    Region prologue_;
    Builder entry_;
    std::map<StorageId, Value> places_;
    std::map<int, StorageId> formats_;
};

}  // namespace

void lower_runtime(const Module& module, Function& function) { RuntimeLowering(module, function).run(); }

}  // namespace layc::passes
