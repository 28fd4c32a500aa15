// `layc run --mpi`, on one of the ranks. Only the first of them says anything.
#include "driver/commands/failures.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/process.hpp"
#include "driver/ranks/rank_run.hpp"

namespace layc::driver {
namespace {

void execute_on_rank(const std::shared_ptr<World>& world, const std::vector<std::string>& words) try {
    const Command command = parse_command_line(words);
    if (const auto* run = std::get_if<RunCommand>(&command)) return run_on_ranks(world, *run);
    if (world->rank() == 0) std::visit([](const auto& other) { execute(other); }, command);
} catch (const lay::mpi::detail::Stopped&) {
    // The rank that has failed has the message.
    return;
}

ExitStatus run_rank(const std::vector<std::string>& words) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    const std::shared_ptr<World> world = World::of(MPI_COMM_WORLD);
    const Ending own = ending_of([&] { execute_on_rank(world, words); });
    std::optional<lay::mpi::detail::Failure> failure;
    if (own.status != ExitStatus::Success) failure = {own.message, static_cast<int>(own.status)};
    failure = world->conclude(failure);
    std::fflush(stdout);
    if (failure && world->rank() == 0) write_to_stderr(failure->text);
    // A launcher ends all ranks when one exits with an error.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return failure ? static_cast<ExitStatus>(failure->status) : ExitStatus::Success;
}

}  // namespace
}  // namespace layc::driver

int main(int count, char** words) {
    using namespace layc::driver;
    return static_cast<int>(run_on_large_stack([&] { return run_rank({words + 1, words + count}); }));
}
