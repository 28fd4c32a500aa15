#include "passes/gpu/parallel_launch.hpp"

#include <algorithm>

#include "passes/gpu/contention.hpp"
#include "passes/gpu/host_variables.hpp"
#include "passes/gpu/matrix_tiles.hpp"
#include "passes/gpu/nests.hpp"
#include "passes/gpu/pushes.hpp"
#include "passes/gpu/reductions.hpp"
#include "passes/gpu/staged_pushes.hpp"
#include "passes/gpu/tiles.hpp"
#include "passes/gpu/uses.hpp"
#include "passes/gpu/warp_loops.hpp"
#include "passes/gpu/wide_accesses.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

constexpr int warp_threads = 32;
constexpr int light_threads = 256;
/// Smaller blocks spread few heavy iterations over more multiprocessors.
constexpr int heavy_threads = 128;
constexpr std::int64_t max_grid_blocks = 0x7fffffff;
/// Where the host sees a result from each block. They about fill the largest GPUs.
constexpr std::int64_t max_reporting_blocks = 1024;
constexpr std::int64_t max_reported_bytes = 4 << 20;
/// For the variables of all threads, where they are too large for a stack.
constexpr std::int64_t max_variable_bytes = 256 << 20;
/// Enough that the last, partly filled wave hardly counts.
constexpr int plain_waves = 32;
/// Light iterations that a thread takes at least, where its block has work to do at the end.
constexpr std::int64_t rounds_to_amortize = 4;

class ParallelLauncher {
public:
    /// The loop counts from 0, and has at least one iteration.
    ParallelLauncher(Module& module, Builder& host, Op& loop, Values indices)
        : module_(module),
          function_(host.function()),
          host_(host),
          loop_(loop),
          indices_(std::move(indices)),
          effects_(analysis::effects_of(loop.body())),
          reductions_(function_, loop, indices_) {}

    void run() {
        Region downloads;
        Builder after(module_, function_, downloads);
        after.location = loop_.location;
        lend_host_variables(module_, loop_.body(), host_, after, reductions_.own_variables());
        size_blocks();
        if (effects_.reshaped.empty()) {
            run_without_pushes();
        } else if (auto staged = StagedPushes::plan(module_, function_, loop_, grid_.threads);
                   staged && !reductions_.has_floats()) {
            run_staging_pushes(*staged);
        } else {
            run_counting_pushes();
        }
        host_.region().ops.splice(host_.region().ops.end(), downloads.ops);
    }

private:
    void run_without_pushes() {
        const Contention contention(host_, loop_, indices_, {});
        const Tiles tiles(function_, loop_);
        const bool is_wide = !loop_.cold && can_widen_accesses(module_, function_, loop_);
        const Value items = is_wide ? divide_up(host_, loop_.operands[1], host_.index(wide_lanes)) : loop_.operands[1];
        grid_.blocks = blocks_for(items, !reductions_.empty() || contention.has_histograms());
        if (reductions_.empty()) grid_.waves = contention.has_histograms() ? 1 : plain_waves;
        launch_with(contention, tiles.bytes_per_thread() * grid_.threads, [&](const Thread& thread) {
            tiles.empty() ? stride_through(thread, items, is_wide)
                          : tiles.run_loop(host_, thread, contention.shared_bytes());
        });
        remark(contention, is_wide, tiles.empty() ? "" : ", its inner loop reading tiles of shared memory");
    }

    void run_staging_pushes(StagedPushes& pushes) {
        const Contention contention(host_, loop_, indices_, effects_.reshaped);
        pushes.stage(host_, contention.shared_bytes());
        const bool is_wide = pushes.can_be_wide() && can_widen_accesses(module_, function_, loop_);
        grid_.threads = pushes.threads();
        const Value tiles = divide_up(host_, loop_.operands[1], host_.index(pushes.tile_length()));
        grid_.blocks = host_.apply(Opcode::Min, {tiles, host_.index(most_blocks_)});
        pushes.for_each_slice(module_, host_, [&] {
            launch_with(contention, pushes.shared_bytes(),
                        [&](const Thread& thread) { pushes.run_slice(host_, thread, is_wide); });
        });
        remark(contention, is_wide, ", pushing through shared memory in one pass");
    }

    void run_counting_pushes() {
        grid_.blocks = blocks_for(loop_.operands[1], true);
        const Pushes pushes(module_, host_, loop_, grid_, most_blocks_);
        const Contention contention(host_, loop_, indices_, effects_.reshaped);
        launch_with(contention, 0, [&](const Thread& thread) { pushes.run_loop(host_, thread); });
        remark(contention, false, ", counting its pushes in a first pass");
    }

    /// The work has these bytes of shared memory, after the histograms.
    void launch_with(const Contention& contention, std::int64_t shared_bytes,
                     const std::function<void(const Thread&)>& work) {
        grid_.shared_bytes = host_.add(contention.shared_bytes(), host_.index(shared_bytes));
        reductions_.prepare(module_, host_, grid_.blocks);
        launch(module_, host_, grid_, [&](const Thread& thread) {
            reductions_.start(host_);
            contention.start(host_, thread);
            work(thread);
            contention.finish(host_, thread);
            reductions_.finish(host_, thread);
        });
        reductions_.merge(host_, grid_.blocks, most_blocks_);
    }

    void size_blocks() {
        grid_.threads = effects_.has_loop ? heavy_threads : light_threads;
        if (!reductions_.empty() || !effects_.reshaped.empty()) {
            most_blocks_ = std::min(max_reporting_blocks, max_reported_bytes / (reductions_.bytes() + 1));
        }
        std::int64_t bytes = reductions_.bytes();
        for (const StorageId variable : effects_.declared) bytes += bytes_of(function_.storage(variable));
        if (bytes > max_thread_bytes) {
            grid_.threads = warp_threads;
            most_blocks_ = std::min(most_blocks_, max_variable_bytes / bytes / warp_threads);
        }
        most_blocks_ = std::max<std::int64_t>(most_blocks_, 1);
    }

    Value blocks_for(Value items, bool has_work_at_end) {
        const std::int64_t rounds = has_work_at_end && !effects_.has_loop ? rounds_to_amortize : 1;
        const Value wanted = divide_up(host_, items, host_.index(grid_.threads * rounds));
        return host_.apply(Opcode::Min, {wanted, host_.index(most_blocks_)});
    }

    void stride_through(const Thread& thread, Value items, bool is_wide) {
        const Value threads = host_.index(thread.count);
        const Value first = host_.add(host_.mul(thread.block, threads), thread.index);
        for_each_step(host_, first, items, host_.mul(thread.blocks, threads), [&](Value item) {
            is_wide ? run_wide_group(host_, loop_, item) : inline_round(host_, loop_, item);
        });
    }

    void remark(const Contention& contention, bool is_wide, const char* ending) {
        if (loop_.cold || loop_.synthetic) return;
        std::string text = "runs on the GPU in blocks of " + std::to_string(grid_.threads) + " threads";
        if (indices_.size() > 1) text += ", with the loops inside it";
        if (is_wide) text += ", four iterations at a time, with vector loads and stores";
        if (!reductions_.empty()) text += ", reducing in each block";
        if (contention.has_histograms()) text += ", accumulating atomically, in shared memory if the array is small";
        module_.remarks.push_back({function_.name, loop_.location, text + ending});
    }

    Module& module_;
    Function& function_;
    Builder& host_;
    Op& loop_;
    Values indices_;
    analysis::Effects effects_;
    Reductions reductions_;
    Grid grid_;
    std::int64_t most_blocks_ = max_grid_blocks;
};

}  // namespace

void launch_in_parallel(Module& module, Function& function, Region& region, Builder::Position loop) {
    Builder host(module, function, region, loop);
    host.location = loop->location;
    if (find_tileable_contraction(function, *loop)) {
        // It writes no variable, so nothing comes back.
        lend_host_variables(module, loop->body(), host, host);
        if (const auto contraction = find_tileable_contraction(function, *loop)) {
            walk_inside(*loop, [](Op& op) { op.parallel = false; });
            launch_matrix_tiles(module, host, *contraction);
            region.ops.erase(loop);
            return;
        }
    }
    Values indices = flatten_nest(host, *loop);
    walk_inside(*loop, [](Op& op) { op.parallel = false; });
    if (give_iterations_warps(host, *loop)) {
        // No index is one thread's own any more.
        indices = loop->body().arguments;
        if (!loop->cold && !loop->synthetic)
            module.remarks.push_back(
                {function.name, loop->location, "a warp shares the inner loops of each iteration"});
    }
    host.when(host.less(host.index(0), loop->operands[1]),
              [&] { ParallelLauncher(module, host, *loop, indices).run(); });
    region.ops.erase(loop);
}

}  // namespace layc::passes::gpu
