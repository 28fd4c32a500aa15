#include "frontend/format/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "driver/commands/commands.hpp"
#include "driver/library/errors.hpp"
#include "formats/destination.hpp"
#include "formats/formats.hpp"
#include "frontend/loader.hpp"

namespace layc::driver {
namespace {

/// Hidden folders and links to folders are left out.
std::vector<std::string> programs_below(const std::string& folder) {
    std::vector<std::string> paths;
    for (std::filesystem::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
        if (entry->path().filename().native().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->path().extension() == ".lay" && entry->is_regular_file()) {
            paths.push_back(entry->path());
        }
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

/// A fault in one file does not stop the others.
class Formatting {
public:
    explicit Formatting(bool only_checks) : only_checks_(only_checks) {}

    void add(const std::string& path) {
        std::error_code error;
        if (path == standard_output || !std::filesystem::is_directory(path, error)) return add_file(path);
        std::vector<std::string> programs;
        try {
            programs = programs_below(path);
        } catch (const std::filesystem::filesystem_error& fault) {
            faults_ += fmt::format("layc: error: cannot read all of '{}': {}\n", path, fault.code().message());
        }
        for (const std::string& program : programs) add_file(program);
    }

    void finish() {
        if (unformatted_ > 0) {
            faults_ += fmt::format("layc: error: {} not formatted\n",
                                   unformatted_ == 1 ? "1 file is" : fmt::format("{} files are", unformatted_));
        }
        if (!faults_.empty()) throw LocatedError(faults_);
    }

private:
    void add_file(const std::string& path) {
        const bool is_piped = path == standard_output;
        const std::string name = is_piped ? "<stdin>" : path;
        Sources sources;
        Diagnostics diagnostics;
        const auto text = is_piped ? frontend::read_source(stdin, name, {}, diagnostics)
                                   : frontend::read_source(path, {}, diagnostics);
        const auto formatted = text ? frontend::format_source(name, *text, sources, diagnostics) : std::nullopt;
        if (!formatted) {
            faults_ += diagnostics.render(sources);
        } else if (is_piped && !only_checks_) {
            write_to_stdout(*formatted);
        } else if (*formatted != *text && only_checks_) {
            write_to_stdout(name + "\n");
            ++unformatted_;
        } else if (*formatted != *text) {
            replace(path, *formatted);
        }
    }

    void replace(const std::string& path, const std::string& text) try {
        if (!formats::find_destination(path).replaceable) {
            throw formats::Error(path, "cannot write: it is no regular file; 'layc fmt -' reads stdin");
        }
        formats::OutputFiles files;
        files.add_text(path, text);
        files.commit();
    } catch (const formats::Error& error) {
        faults_ += fmt::format("{}\n", error.what());
    }

    bool only_checks_;
    int unformatted_ = 0;
    std::string faults_;
};

}  // namespace

void execute(const FormatCommand& command) {
    Formatting formatting(command.only_checks);
    for (const std::string& path : command.paths) formatting.add(path);
    formatting.finish();
}

}  // namespace layc::driver
