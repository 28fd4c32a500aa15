#pragma once

#include <string>
#include <vector>

#include "ir/module.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

struct Session;

struct Request {
    std::string path;
    /// The program's text, if it is not to be read from `path`.
    std::optional<std::string> text;
    /// `NAME=VALUE`, from `-D`.
    std::vector<std::string> definitions;
    /// Paths from `--layouts`, and then `Name = layout` texts from `--layout`. Later ones win.
    std::vector<std::string> layout_files;
    std::vector<std::string> layouts;
    /// If set, it stands in for the path and the text.
    std::shared_ptr<const Session> session;
};

struct Translation {
    /// Logical IR, with one function for each kernel and every call inlined. After errors it still verifies, and holds
    /// what could be translated, so that races there are reported in the same run.
    ir::Module module;
    /// Every file that was read, for `--depfile`.
    std::vector<std::string> dependencies;
};

Translation translate(const Request& request, Sources& sources, Diagnostics& diagnostics);

}  // namespace layc::frontend
