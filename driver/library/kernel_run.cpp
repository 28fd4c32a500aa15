#include "driver/library/kernel_run.hpp"

#include <algorithm>
#include <cerrno>

#include "driver/library/adapt/adaptive_run.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/loaded_file.hpp"
#include "driver/library/output_files.hpp"
#include "formats/files.hpp"

namespace layc::driver {
namespace {

formats::File open_nowhere() {
    formats::File stream(std::fopen("/dev/null", "w"));
    if (!stream) throw Error("cannot open /dev/null: " + system_message(errno));
    return stream;
}

template <class Work>
Milliseconds time_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

ir::KnownLengths lengths_in_files(const Program& program, const ir::Kernel& kernel, std::vector<Argument>& arguments) {
    ir::KnownLengths known;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
        auto* file = std::get_if<DataFile>(std::get_if<ArraySource>(&arguments[position]));
        if (file == nullptr) continue;
        const ir::Kernel::Parameter& parameter = kernel.parameters[position];
        for (const auto& [leaf, lengths] :
             FileColumns(program.module(), parameter).list_lengths(*file, program.listener()))
            known[{*parameter.array_type, leaf}].add(lengths);
    }
    return known;
}

}  // namespace

KernelRun::KernelRun(Program& program, const RunRequest& request) {
    ir::Module& module = program.module();
    const ir::Kernel kernel = program.select_kernel(request.kernel);
    function_ = kernel.function;
    if (kernel.result) result_.emplace(module.records, *kernel.result);
    std::vector<Argument> arguments = bind_arguments(module, kernel, request.arguments, request.columns);
    outputs_ = bind_outputs(program, kernel, request.outputs);
    for (const std::string& name : request.inspected) inspected_[name] = find_array(kernel, name, "inspecting");
    for (std::size_t position = 0; request.loaded && position < arguments.size(); ++position) {
        auto* file = std::get_if<DataFile>(std::get_if<ArraySource>(&arguments[position]));
        if (file == nullptr) continue;
        file->loaded =
            request.loaded->try_emplace(kernel.parameters[position].field.name, std::make_shared<LoadedFile>(true))
                .first->second;
    }

    // From all kernels, so that the layouts are those of the header and of `layc explain`, but for what the files
    // tell of lists.
    program.choose_layouts(lengths_in_files(program, kernel, arguments));
    program.keep_only(kernel);
    if (request.adapt) adaptive_ = std::make_shared<AdaptiveRun>(program, request.threads, *request.adapt);
    prepare_arguments(module, kernel, std::move(arguments), request.backend);
    if (adaptive_) module.functions.pop_front();
    runner_.emplace(program, request.backend, request.threads);
    for (ArrayArgument* array : arrays()) array->fill(*runner_, program.listener());
    program.finished("loaded the data");
    if (!adaptive_) return;
    for (auto& argument : arguments_) std::visit([&](auto& each) { adaptive_->add(each); }, argument);
}

std::vector<Output> bind_outputs(const Program& program, const ir::Kernel& kernel, const std::vector<Assignment>& given,
                                 bool writes) {
    std::vector<Output> outputs;
    std::vector<std::string> paths;
    for (const auto& [name, path] : given) {
        outputs.push_back({find_array(kernel, name, "--out"), path});
        paths.push_back(path);
    }
    if (!writes) return outputs;
    check_distinct_outputs(paths, program.dependencies());
    for (const auto& [position, path] : outputs)
        formats::check_writable(path, FileColumns(program.module(), kernel.parameters[position]).schema());
    return outputs;
}

void KernelRun::prepare_arguments(ir::Module& module, const ir::Kernel& kernel, std::vector<Argument> arguments,
                                  Backend backend) {
    for (Argument& argument : arguments) {
        if (auto* value = std::get_if<Value>(&argument)) {
            arguments_.emplace_back(std::move(*value));
            continue;
        }
        const std::size_t position = arguments_.size();
        const bool is_output = inspected_.contains(kernel.parameters[position].field.name) ||
                               std::ranges::count(outputs_, position, &Output::position) > 0;
        arguments_.emplace_back(
            ArrayArgument(module, kernel, position, std::get<ArraySource>(argument), backend, is_output));
    }
}

std::vector<ArrayArgument*> KernelRun::arrays() {
    std::vector<ArrayArgument*> found;
    for (auto& argument : arguments_) {
        if (auto* array = std::get_if<ArrayArgument>(&argument)) found.push_back(array);
    }
    return found;
}

Milliseconds KernelRun::call_once(std::FILE* output) {
    if (adaptive_) return time_of([&] { adaptive_->call(result_ ? &*result_ : nullptr, output); });
    std::vector<void*> pointers;
    for (auto& argument : arguments_) {
        if (auto* value = std::get_if<Value>(&argument)) value->add_pointers(pointers);
        if (auto* array = std::get_if<ArrayArgument>(&argument)) pointers.push_back(&array->descriptor());
    }
    if (result_) result_->add_pointers(pointers);

    runner_->prepare(function_, pointers);
    return time_of([&] { runner_->call(function_, pointers, output); });
}

std::vector<Milliseconds> KernelRun::call(int times) {
    if (adaptive_) adaptive_->expect_calls(times);
    if (times == 1) return {call_once(stdout)};
    return call_while(stdout, [&](const std::vector<Milliseconds>& so_far) { return std::ssize(so_far) < times; });
}

std::vector<Milliseconds> KernelRun::call_while(std::FILE* output, const WantsMore& wants_more) {
    const auto nowhere = open_nowhere();
    for (ArrayArgument* array : arrays()) array->save();
    std::vector<Milliseconds> durations{call_once(output)};
    while (wants_more(durations)) {
        for (ArrayArgument* array : arrays()) array->restore();
        if (adaptive_) adaptive_->restore();
        durations.push_back(call_once(nowhere.get()));
    }
    return durations;
}

void KernelRun::call_quietly() { call_once(open_nowhere().get()); }

formats::ArrayView KernelRun::inspect(const std::string& array) {
    auto& argument = std::get<ArrayArgument>(arguments_[inspected_.at(array)]);
    argument.finish();
    return argument.view(*runner_);
}

void KernelRun::write_results(formats::OutputFiles& files) {
    for (ArrayArgument* array : arrays()) array->finish();
    write_to_stdout(result_ ? result_->to_string() : "");
    for (const auto& [position, path] : outputs_) {
        const auto write = [&, &path = path](const formats::ArrayView& view) { write_output(path, view, files); };
        adaptive_ ? adaptive_->with_view(position, write)
                  : write(std::get<ArrayArgument>(arguments_[position]).view(*runner_));
    }
}

}  // namespace layc::driver
