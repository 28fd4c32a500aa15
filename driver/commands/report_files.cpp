#include "driver/commands/report_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "driver/library/errors.hpp"
#include "driver/library/output_files.hpp"
#include "formats/destination.hpp"

namespace layc::driver {

ReportFiles::ReportFiles(const Program& program, const std::vector<Path>& paths, const RunRequest& request) {
    std::vector<std::string> given;
    for (const Path& path : paths) {
        if (!path) continue;
        given.push_back(*path);
        for (const auto& [name, text] : request.arguments) {
            if (std::error_code error; !std::filesystem::equivalent(*path, text, error)) continue;
            throw UsageError(fmt::format("writing '{}' would overwrite the data of '{}'", *path, name));
        }
    }
    for (const Assignment& output : request.outputs) given.push_back(output.text);
    check_distinct_outputs(given, program.dependencies());
    for (const std::string& path : given) {
        path == standard_output ? void(is_stdout_taken_ = true) : void(formats::find_destination(path));
    }
}

void ReportFiles::add(const Path& path, const std::function<std::string()>& text) {
    if (path) *path == standard_output ? write_to_stdout(text()) : files_.add_text(*path, text());
}

void ReportFiles::print(const std::string& text) const {
    if (!is_stdout_taken_) write_to_stdout(text);
}

}  // namespace layc::driver
