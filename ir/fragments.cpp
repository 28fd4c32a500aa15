#include "ir/fragments.hpp"

#include <algorithm>

namespace layc::ir {
namespace {

class FragmentCopier {
public:
    FragmentCopier(const Function& from, Function& to) : from_(from), to_(to), first_label_(to.label_count) {
        to.label_count += from.label_count;
    }

    Values copy(Builder& builder, const Values& arguments) {
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            const Value parameter = from_.body.arguments[index];
            values_[parameter] = builder.convert(arguments[index], from_.type(parameter).scalar);
        }
        for (const Op& op : from_.body.ops) {
            if (op.code == Opcode::Yield) break;
            Op copy = op;
            rename(copy);
            walk_inside(builder.insert(std::move(copy)), [&](Op& inner) { to_.define(inner); });
        }
        Values results = from_.body.ops.back().operands;
        for (Value& result : results) result = values_.at(result);
        return results;
    }

private:
    void renew(Values& values) {
        for (Value& value : values) {
            const Value old = value;
            value = values_[old] = to_.new_value(from_.type(old), from_.values[index_of(old)].name);
        }
    }

    void rename(Op& op) {
        for (Value& operand : op.operands) operand = values_.at(operand);
        if (op.label != Label::None) op.label = static_cast<Label>(first_label_ + index_of(op.label));
        if (op.storage != StorageId::None) {
            if (!storages_.contains(op.storage)) storages_[op.storage] = to_.new_storage(from_.storage(op.storage));
            op.storage = storages_[op.storage];
        }
        for (Region& region : op.regions) {
            renew(region.arguments);
            for (Op& inner : region.ops) rename(inner);
        }
        renew(op.results);
    }

    const Function& from_;
    Function& to_;
    std::uint32_t first_label_;
    ValueMap values_;
    std::unordered_map<StorageId, StorageId> storages_;
};

}  // namespace

Values inline_fragment(Builder& builder, std::string_view name, const Values& arguments) {
    const auto& fragments = builder.module().fragments;
    const Function& fragment =
        **std::ranges::find(fragments, name, [](const auto& each) { return std::string_view(each->name); });
    return FragmentCopier(fragment, builder.function()).copy(builder, arguments);
}

}  // namespace layc::ir
