#include "driver/library/engine.hpp"

#include <algorithm>
#include <list>

#include "driver/library/errors.hpp"
#include "driver/library/transfers.hpp"
#include "ir/array_operations.hpp"

namespace layc::driver {

/// One call, as the steps that the adapter asks for.
class Engine::Steps {
public:
    Steps(Engine& engine, const Call& call) : engine_(engine), call_(call), loop_(engine.pass_loop(call.kernel)) {
        for (std::size_t position = 0; position < call.arguments.size(); ++position) {
            if (LiveArray* const* array = std::get_if<LiveArray*>(&call.arguments[position]))
                arrays_.emplace_back(*array, *call.kernel.parameters[position].array_type);
        }
        if (loop_ == nullptr) return;
        given_.resize(loop_->word_count);
        left_.resize(loop_->word_count);
        for (const ir::Storage& storage : loop_->arrays) {
            const auto kind = engine.current_kind(storage.array_type);
            arrays_.emplace_back(&locals_.emplace_back(kind, kind->empty()), storage.array_type);
        }
    }

    void run_unadapted() {
        convert_for(*engine_.first_);
        run(*engine_.first_, nullptr);
    }

    /// False if it was the last.
    bool run_next(Adapter& adapter) {
        using enum passes::PassLoop::Word;
        const Adapter::Outlook outlook = look_ahead();
        const Adapter::Step step = adapter.plan(outlook);
        // Conversions count, so that a layout proves slower if most calls bring arrays that need one.
        const double start = adapter.options().clock();
        const Build& build = prepare(adapter, step);
        std::optional<ir::Counters> counters;
        if (!build.counters.empty())
            counters = *std::ranges::find(build.counters, call_.kernel.name, &ir::Counters::kernel);
        if (loop_ != nullptr) given_[Passes] = step.passes, left_[Passes] = left_[IsStopped] = 0;
        run(build, counters ? &*counters : nullptr);
        adapter.record(outlook, build, adapter.options().clock() - start, loop_ != nullptr ? left_[Passes] : 1,
                       std::move(counters));
        if (loop_ == nullptr) return false;
        passes_done_ += static_cast<double>(left_[Passes]);
        given_.swap(left_);
        return given_[IsStopped] != 0;
    }

private:
    Adapter::Outlook look_ahead() const {
        Adapter::Outlook outlook{.kernel = call_.kernel.name, .is_open = !call_.more_to_come};
        for (const auto& [array, type] : arrays_) {
            outlook.elements[type] += array->contents()->memory.size();
            if (array->is_pinned) outlook.pinned.insert(type);
        }
        const std::int64_t remaining = loop_ == nullptr   ? 1
                                       : passes_done_ > 0 ? given_[passes::PassLoop::Remaining]
                                                          : -1;
        const auto in_this_call = static_cast<double>(std::max<std::int64_t>(remaining, 1));
        outlook.is_open |= remaining < 0;
        outlook.passes_left =
            in_this_call + static_cast<double>(call_.more_to_come.value_or(0)) * (passes_done_ + in_this_call);
        return outlook;
    }

    void convert_for(const Build& build) {
        Wanted wanted;
        for (const auto& [array, type] : arrays_) wanted.emplace_back(array, build.kinds[type]);
        contents_ = engine_.convert(wanted);
    }

    const Build& prepare(Adapter& adapter, const Adapter::Step& step) {
        try {
            convert_for(*step.build);
        } catch (const Error& error) {
            if (!step.fallback) throw;
            adapter.could_not_convert(step, error.what());
            convert_for(*step.fallback);
            return *step.fallback;
        }
        adapter.converted(step);
        return *step.build;
    }

    void run(const Build& build, ir::Counters* counters) {
        std::vector<void*> pointers;
        auto next = contents_.begin();
        for (const auto& argument : call_.arguments) {
            Value* const* value = std::get_if<Value*>(&argument);
            value != nullptr ? (*value)->add_pointers(pointers) : pointers.push_back(&(*next++)->memory.descriptor());
        }
        std::list<HostArray> counts;
        const auto add_counts = [&](std::vector<std::uint64_t>& numbers) {
            pointers.push_back(&counts.emplace_back(borrowed_words("counters", numbers)).descriptor());
        };
        if (counters != nullptr) add_counts(counters->sums), add_counts(counters->peaks);
        if (call_.result != nullptr) call_.result->add_pointers(pointers);
        if (loop_ != nullptr) pointers.insert(pointers.end(), {left_.data(), given_.data()});
        for (; next != contents_.end(); ++next) pointers.push_back(&(*next)->memory.descriptor());
        build.runner.call(call_.kernel.function, std::move(pointers), call_.output);
        contents_.clear();
    }

    Engine& engine_;
    const Call& call_;
    const passes::PassLoop* loop_;
    std::list<LiveArray> locals_;
    /// The arguments and then the locals, each with its type.
    std::vector<std::pair<LiveArray*, int>> arrays_;
    std::vector<std::shared_ptr<LiveArray::Contents>> contents_;
    std::vector<std::int64_t> given_;
    std::vector<std::int64_t> left_;
    double passes_done_ = 0;
};

Engine::Engine(const Program& program, int threads, std::optional<AdaptOptions> adapt)
    : sources_(program.sources()), machine_(program.options().machine), threads_(threads) {
    check_runs_here(program.target());
    const double start = adapt ? adapt->clock() : 0;
    const std::size_t type_count = program.written().array_types.size();
    if (adapt) variants_.emplace(program);
    Variant first = adapt && variants_->has_pass_loops() ? variants_->make({})
                                                         : Variant{ir::clone(program.module()), program.options()};
    first_ = std::make_shared<Build>(std::move(first), type_count, ArrayKinds{}, threads, sources_);
    if (!adapt) return;
    const auto compile = [this, type_count](const Recipe& recipe) {
        return std::make_shared<Build>(variants_->make(recipe), type_count, first_->kinds, threads_, sources_);
    };
    const double compile_time = adapt->clock() - start;
    adapter_.emplace(*variants_, std::move(*adapt), compile, first_, compile_time);
}

std::shared_ptr<const ArrayKind> Engine::current_kind(int type) const {
    return (adapter_ ? adapter_->current() : first_)->kinds[type];
}

const passes::PassLoop* Engine::pass_loop(const ir::Kernel& kernel) const {
    return variants_ ? variants_->pass_loop(kernel.name) : nullptr;
}

void Engine::call(const Call& call) {
    Steps steps(*this, call);
    if (!adapter_) return steps.run_unadapted();
    while (steps.run_next(*adapter_)) {
    }
}

std::vector<std::shared_ptr<LiveArray::Contents>> Engine::convert(const Wanted& arrays) {
    std::vector<std::shared_ptr<LiveArray::Contents>> contents;
    const auto are_ready = [&] {
        contents.clear();
        for (const auto& [array, kind] : arrays) contents.push_back(array->contents());
        return std::ranges::equal(arrays, contents,
                                  [](const auto& wanted, const auto& held) { return wanted.second == held->kind; });
    };
    if (are_ready()) return contents;
    const std::scoped_lock lock(converting_);
    // Another thread may have done it meanwhile.
    if (are_ready()) return contents;

    std::map<LiveArray*, LiveArray::Contents> converted;
    for (std::size_t index = 0; index < arrays.size(); ++index) {
        const auto& [array, kind] = arrays[index];
        const auto& [old_kind, memory] = *contents[index];
        if (old_kind == kind || converted.contains(array)) continue;
        const Error no_memory(ir::out_of_memory_text(kind->name()).front());
        const double bytes = static_cast<double>(memory.size()) * kind->stored().type.layout.bytes_per_element() +
                             static_cast<double>(memory.bytes_in_arenas());
        if (adapter_ && bytes > static_cast<double>(adapter_->options().memory())) throw Error(no_memory);
        try {
            const auto conversion = conversions_.try_emplace({old_kind, kind, array->kept}, old_kind->stored(),
                                                             kind->stored(), machine_, threads_, array->kept);
            converted.emplace(array, LiveArray::Contents{kind, conversion.first->second(memory)});
        } catch (const std::bad_alloc&) {
            throw Error(no_memory);
        } catch (const std::system_error&) {
            throw Error(no_memory);
        }
    }
    for (auto& [array, fresh] : converted) array->replace(fresh.kind, std::move(fresh.memory));
    are_ready();
    return contents;
}

}  // namespace layc::driver
