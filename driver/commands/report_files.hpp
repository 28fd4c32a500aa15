#pragma once

#include <optional>

#include "driver/library/kernel_run.hpp"
#include "formats/formats.hpp"

namespace layc::driver {

/// The text files that a command writes, all or none. The path `-` is stdout.
class ReportFiles {
public:
    using Path = std::optional<std::string>;

    /// Throws now what writing to these paths would throw after a long run.
    ReportFiles(const Program& program, const std::vector<Path>& paths, const RunRequest& request = {});

    /// Only calls `text` if there is a path.
    void add(const Path& path, const std::function<std::string()>& text);
    /// What the command prints, unless stdout stands for one of its files.
    void print(const std::string& text) const;
    formats::OutputFiles& files() { return files_; }

private:
    formats::OutputFiles files_;
    bool is_stdout_taken_ = false;
};

}  // namespace layc::driver
