#include "driver/library/adapt/adaptive_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/library/errors.hpp"

namespace layc::driver {

AdaptiveRun::AdaptiveRun(Program& program, int threads, const AdaptOptions& options)
    : kernel_(program.module().kernels.front()), options_(options), engine_(program, threads, options) {}

void AdaptiveRun::add(ArrayArgument& filled) {
    const auto& kind = engine_.first_kinds()[*kernel_.parameters[arguments_.size()].array_type];
    LiveArray& array = arrays_.emplace_back(kind, std::exchange(filled.array(), kind->empty()));
    array.kept = filled.kept();
    arguments_.emplace_back(&array);
}

std::string AdaptiveRun::obstacle(std::int64_t calls) const {
    const Variants& variants = engine_.variants();
    const std::set<int>& types = variants.types_of(kernel_.name);
    if (types.empty()) return "it uses no named array type, such as 'array Bodies: Body[];'";
    if (std::ranges::none_of(types, [&](int type) { return variants.opened(type).has_value(); }))
        return "converting `fixed` or `codec` storage could change values";
    if (calls > 1 || options_.always || variants.pass_loop(kernel_.name) != nullptr ||
        variants.rounds_by_layout(kernel_.name))
        return {};
    return "layouts change between the calls of --repeat, or between the rounds of a serial loop that each sweep whole "
           "arrays, and there are neither";
}

void AdaptiveRun::expect_calls(std::int64_t calls) {
    if (const std::string reason = obstacle(calls); !reason.empty())
        options_.log(fmt::format("not adapting '{}': {}", kernel_.name, reason));
    calls_left_ = calls;
    if (calls == 1) return;
    for (std::size_t position = 0; position < arguments_.size(); ++position) {
        if (!kernel_.parameters[position].is_mut) continue;
        LiveArray* array = std::get<LiveArray*>(arguments_[position]);
        const auto contents = array->contents();
        saved_.try_emplace(array, contents->kind, contents->memory.copy()).first->second.kept = array->kept;
    }
}

void AdaptiveRun::restore() {
    for (auto& [array, saved] : saved_) {
        const auto contents = array->contents();
        if (contents->kind != saved.contents()->kind) contents->memory.release();
        try {
            contents->memory.assign(engine_.convert({{&saved, contents->kind}}).front()->memory);
        } catch (const Error&) {
            contents->memory.release();
            array->replace(saved.contents()->kind, saved.contents()->memory.copy());
        }
    }
}

void AdaptiveRun::call(Value* result, std::FILE* output) {
    engine_.call({kernel_, arguments_, result, output, --calls_left_});
}

void AdaptiveRun::with_view(std::size_t position, const std::function<void(const formats::ArrayView&)>& use) {
    saved_.clear();
    const auto contents = std::get<LiveArray*>(arguments_[position])->contents();
    contents->kind->with_view(contents->memory, use);
}

}  // namespace layc::driver
