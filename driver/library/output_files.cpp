#include "driver/library/output_files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include "driver/library/errors.hpp"

namespace layc::driver {

void check_distinct_outputs(const std::vector<std::string>& paths, const std::vector<std::string>& sources) {
    namespace fs = std::filesystem;
    std::set<fs::path> seen;
    for (const std::string& path : paths) {
        if (path.empty()) throw UsageError("the name of an output file is empty");
        // A path that cannot be examined cannot be written either, and is reported then.
        std::error_code error;
        if (path == standard_output || fs::is_other(path, error)) continue;
        const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
        if (error) continue;
        if (!seen.insert(resolved).second) throw UsageError(fmt::format("'{}' is named for two outputs", path));
        for (const std::string& source : sources) {
            if (!fs::equivalent(path, source, error)) continue;
            throw UsageError(fmt::format("writing '{}' would overwrite the program's source", path));
        }
    }
}

void write_output(const std::string& path, const formats::ArrayView& array, formats::OutputFiles& files) {
    path == standard_output ? formats::write(stdout, "stdout", array) : files.add(path, array);
}

void write_to_stdout(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error("cannot write to stdout: " + system_message(errno));
    }
    if (std::ferror(stdout) != 0) throw Error("cannot write to stdout");
}

}  // namespace layc::driver
