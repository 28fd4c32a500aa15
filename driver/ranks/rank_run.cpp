#include "driver/ranks/rank_run.hpp"

#include <omp.h>

#include <lay/mpi/call.hpp>

#include <list>
#include <thread>

#include "driver/commands/log.hpp"
#include "driver/commands/run.hpp"
#include "driver/library/errors.hpp"
#include "driver/ranks/rank_array.hpp"
#include "passes/distribute/requests.hpp"

namespace layc::driver {
namespace {

namespace runtime = lay::mpi::detail;
namespace compiler = passes::distribute;

template <class First, class Second>
constexpr bool are_equal(First first, Second second) {
    return static_cast<std::int64_t>(first) == static_cast<std::int64_t>(second);
}

static_assert(are_equal(runtime::Request::NextBox, compiler::Request::NextBox) &&
              are_equal(runtime::Request::Agree, compiler::Request::Agree) &&
              are_equal(runtime::Ordered, compiler::Ordered) &&
              are_equal(runtime::ReadAcrossBorder, compiler::ReadAcrossBorder) &&
              are_equal(runtime::max_levels, compiler::max_levels) && are_equal(runtime::Scalar::F64, ir::Scalar::F64));

/// Unless the user says otherwise, the ranks of a node share its processors.
int threads_of_rank(World& world, int asked) {
    if (asked > 0 || std::getenv("OMP_NUM_THREADS") != nullptr) return asked;
    return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / world.ranks_on_node(), 1,
                      omp_get_max_threads());
}

Program open_on_rank(const World& world, const RunCommand& command) {
    if (command.watches || command.request.adapt) throw UsageError("--mpi does not go with --watch or --adapt");
    if (command.request.backend == Backend::CppEmulated)
        throw UsageError("--mpi does not go with --backend cpp-emulated");
    CompileOptions compile = command.compile;
    compile.is_silent = world.rank() != 0;
    return open_to_run(compile, command.request);
}

/// Processors that differ may lead to layouts that do, and to `fast` results that do.
void check_same_code(World& world, const Program& program, const ir::Distribution& kinds) {
    std::string text(name_of(program.target()));
    for (const auto& [type, kind] : kinds) {
        const ir::ArrayType& described = program.module().array_types[type];
        for (const ir::Placement& place : described.layout.placements)
            text += std::to_string(place.group) + ' ' + std::to_string(place.offset) + ' ' +
                    std::to_string(place.bits) + ' ';
        for (const std::int64_t number : kind.table) text += std::to_string(number) + ' ';
    }
    const auto own = static_cast<std::int64_t>(std::hash<std::string>()(text));
    runtime::Term least{own, runtime::Combine::Min};
    world.combine({&least, 1});
    if (least.word != own)
        throw Error("the ranks have compiled different code; if their processors differ, give all one --target");
}

class RankRun {
public:
    RankRun(const std::shared_ptr<World>& world, const RunCommand& command, int threads)
        : world_(world),
          program_(open_on_rank(*world, command)),
          kernel_(program_.select_kernel(command.request.kernel)) {
        const RunRequest& request = command.request;
        ir::Module& module = program_.module();
        if (kernel_.result) result_.emplace(module.records, *kernel_.result);
        std::vector<Argument> given = bind_arguments(module, kernel_, request.arguments, request.columns);
        outputs_ = bind_outputs(program_, kernel_, request.outputs, world->rank() == 0);
        program_.choose_layouts();
        passes::drop_user_orders(module);
        program_.keep_only(kernel_);
        for (std::size_t position = 0; position < given.size(); ++position) {
            if (auto* value = std::get_if<Value>(&given[position])) {
                arguments_.emplace_back(std::move(*value));
                continue;
            }
            const bool is_output = std::ranges::count(outputs_, position, &Output::position) > 0;
            arguments_.emplace_back(&arrays_.emplace_back(world, module, kernel_, position,
                                                          std::get<ArraySource>(given[position]), is_output,
                                                          command.repeat.has_value()));
        }
        const ir::Distribution kinds = program_.distribute({.ghost_depth = command.compile.ghost_depth,
                                                            .lies_as_columns = !follows_layouts(request.backend),
                                                            .is_for_gpu = runs_cuda(request.backend)});
        check_same_code(*world, program_, kinds);
        runner_.emplace(program_, request.backend, threads);
        for (const auto& [type, described] : kinds) add_kind(type, described);
    }

    /// Reads the inputs anew, and gives the time of the slowest rank.
    Milliseconds call(bool prints) {
        std::vector<void*> pointers;
        for (std::size_t position = 0; position < arguments_.size(); ++position) {
            if (auto* value = std::get_if<Value>(&arguments_[position])) {
                value->add_pointers(pointers);
                continue;
            }
            RankArray& array = *std::get<RankArray*>(arguments_[position]);
            array.fill(kinds_.at(*kernel_.parameters[position].array_type), *runner_, program_.listener());
            pointers.push_back(&array.shape());
        }
        if (result_) result_->add_pointers(pointers);
        program_.finished("loaded the data");

        runtime::Call ranks(
            world_, [this](std::int64_t type) -> const runtime::Kind& { return kinds_.at(static_cast<int>(type)); });
        world_->combine({});
        const auto start = std::chrono::steady_clock::now();
        try {
            runner_->call(kernel_.function, pointers, prints && world_->rank() == 0 ? stdout : nullptr, &ranks);
        } catch (const LocatedError&) {
            ranks.rethrow();
            throw;
        }
        world_->combine({});
        program_.finished("ran the kernel");
        return std::chrono::steady_clock::now() - start;
    }

    void write_results() {
        formats::OutputFiles files;
        if (world_->rank() == 0) write_to_stdout(result_ ? result_->to_string() : "");
        for (const auto& [position, path] : outputs_)
            std::get<RankArray*>(arguments_[position])->write(path, files, *runner_);
        world_->combine({});
        files.commit();
        program_.finished("wrote the results");
    }

private:
    void add_kind(int type, const ir::RankKind& described) {
        runtime::Kind& kind = kinds_.emplace(type, described.table.data()).first->second;
        const auto wrapped = [this](const std::string& name, std::size_t count) -> runtime::Kind::Function {
            if (name.empty()) return {};
            return [this, name, count](void** arguments) {
                runner_->call(name, std::vector(arguments, arguments + count));
            };
        };
        kind.fill = wrapped(described.fill, 1);
        kind.pack = wrapped(described.pack, runtime::Transfer::argument_count);
        kind.unpack = wrapped(described.unpack, runtime::Transfer::argument_count);
        kind.device = runner_->device();
    }

    std::shared_ptr<World> world_;
    Program program_;
    ir::Kernel kernel_;
    /// It outlives the arrays, which may be on its device.
    std::optional<Runner> runner_;
    std::map<int, runtime::Kind> kinds_;
    std::list<RankArray> arrays_;
    std::vector<std::variant<Value, RankArray*>> arguments_;
    std::optional<Value> result_;
    std::vector<Output> outputs_;
};

}  // namespace

void run_on_ranks(const std::shared_ptr<World>& world, const RunCommand& command) {
    const int threads = threads_of_rank(*world, command.request.threads);
    const auto run = std::make_shared<RankRun>(world, command, threads);
    try {
        std::vector<Milliseconds> times;
        while (std::ssize(times) < command.repeat.value_or(1)) times.push_back(run->call(times.empty()));
        run->write_results();
        if (world->rank() == 0) report_times(times, command);
    } catch (const lay::Error& error) {
        world->keep(run);
        throw LocatedError(std::string("layc: ") + error.what() + "\n");
    } catch (...) {
        // Messages may still be on their way to its device.
        world->keep(run);
        throw;
    }
}

}  // namespace layc::driver
