#include "ir/trial_stores.hpp"

#include <set>

namespace layc::ir {

StorageId trial_array(Builder& builder, const std::string& name, int array_type) {
    return builder.function().new_storage({.kind = Storage::Kind::LocalArray, .name = name, .array_type = array_type});
}

void drop_trial_stores(Function& function) {
    std::set<StorageId> real;
    walk(function.body, [&](const Op& op) {
        if (op.code != Opcode::Store) real.insert({op.storage, op.other});
    });
    const auto is_trial = [&](const Op& op) {
        return op.code == Opcode::Store && function.storage(op.storage).kind == Storage::Kind::LocalArray &&
               !real.contains(op.storage);
    };
    function.body.ops.remove_if(is_trial);
    walk(function.body, [&](Op& op) {
        for (Region& region : op.regions) region.ops.remove_if(is_trial);
    });
}

}  // namespace layc::ir
