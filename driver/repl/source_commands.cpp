// The commands that change which declarations there are.
#include <filesystem>

#include "driver/library/errors.hpp"
#include "driver/repl/session.hpp"

namespace layc::driver::repl {

void load_files(Session& session, const std::vector<std::string>& paths, bool is_strict) {
    session.workspace.load(paths, is_strict);
    for (const std::string& path : paths) {
        std::erase(session.loaded_paths, path);
        session.loaded_paths.push_back(path);
    }
    session.failed_path.reset();
}

void load_command(Session& session, const CommandLine& line) {
    const std::vector<std::string> paths = CommandWords(line.rest()).take_all();
    if (paths.empty()) throw UsageError("':load' needs a file, as in ':load nbody.lay'");
    session.failed_path = paths.back();
    load_files(session, paths);
}

void reload_command(Session& session, const CommandLine& line) {
    if (!CommandWords(line.rest()).empty()) return load_command(session, line);
    std::vector<std::string> paths = session.loaded_paths;
    // A misspelled name is not worth trying again.
    if (std::error_code error;
        session.failed_path && (paths.empty() || std::filesystem::exists(*session.failed_path, error)))
        paths.push_back(*session.failed_path);
    if (paths.empty()) throw UsageError("no file has been loaded; write ':load FILE.lay'");
    load_files(session, paths);
}

void drop_command(Session& session, const CommandLine& line) {
    const std::vector<std::string> names = CommandWords(line.rest()).take_all();
    if (names.empty()) throw UsageError("':drop' needs the name of a variable or a declaration");
    session.workspace.drop(names);
}

}  // namespace layc::driver::repl
