// `layc run --watch`.
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <thread>
#include <utility>

#include "driver/commands/failures.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/run.hpp"
#include "driver/library/errors.hpp"
#include "frontend/limits.hpp"
#include "frontend/loader.hpp"

namespace layc::driver {
namespace {

/// Asking by name sees a file that an editor has replaced, a link that points elsewhere, and other machines' writes.
constexpr std::chrono::milliseconds watch_interval{50};

/// All zero for a file that is missing.
using FileStamp = std::array<std::int64_t, 5>;
using FileStamps = std::map<std::string, FileStamp>;

FileStamp stamp_of(const std::string& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) != 0) return {};
    return {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec,
            file.st_mtim.tv_nsec};
}

FileStamps restamped(FileStamps stamps) {
    for (auto& [path, stamp] : stamps) stamp = stamp_of(path);
    return stamps;
}

/// The program's files, those that it lacks too. Their errors are left for the run to report.
FileStamps source_stamps(const CompileOptions& options) {
    FileStamps stamps{{options.request.path, stamp_of(options.request.path)}};
    Sources sources;
    Diagnostics diagnostics;
    try {
        const frontend::Program program = frontend::load_program(options.request, sources, diagnostics);
        for (const auto& paths : {program.paths, program.unreadable_paths, options.profiles}) {
            for (const std::string& path : paths) stamps.try_emplace(path, stamp_of(path));
        }
    } catch (const frontend::LimitExceeded&) {
        for (std::uint32_t file = 0; file < sources.size(); ++file)
            stamps.try_emplace(sources.name(file), stamp_of(sources.name(file)));
    }
    return stamps;
}

/// Raises the flag once a file has changed and then kept still, since saving one may take several steps.
void wait_for_change(const FileStamps& before, std::uint64_t& flag) {
    FileStamps latest = before;
    FileStamps earlier;
    while (latest == before || latest != earlier) {
        std::this_thread::sleep_for(watch_interval);
        earlier = std::exchange(latest, restamped(before));
    }
    std::atomic_ref(flag).store(1, std::memory_order_relaxed);
}

}  // namespace

void run_on_each_change(RunCommand command) {
    const std::string& path = command.compile.request.path;
    if (stamp_of(path) == FileStamp{}) throw Error("cannot watch '" + path + "': " + system_message(errno));
    command.request.loaded = std::make_shared<LoadedFiles>();
    std::uint64_t has_changed = 0;
    command.compile.interrupt = &has_changed;
    while (true) {
        has_changed = 0;
        const std::jthread watcher(wait_for_change, source_stamps(command.compile), std::ref(has_changed));
        reporting_failures([&] { run_once(command); });
        write_to_stderr("layc: watching " + path + " for changes; Ctrl-C ends\n");
    }
}

}  // namespace layc::driver
