#include "frontend/loader.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>

#include "frontend/limits.hpp"
#include "frontend/session.hpp"
#include "frontend/syntax/parser.hpp"

namespace layc::frontend {
namespace {

namespace fs = std::filesystem;

template <class Item>
void append(std::vector<Item>& to, std::vector<Item>& from) {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

class Loader {
public:
    Loader(Sources& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

    Program load(const Request& request) {
        if (request.session) {
            sources_ = request.session->sources;
            program_ = request.session->program;
        } else {
            is_new(request.path);
            add(request.path, request.text ? parse(request.path, *request.text, {}) : read(request.path, {}));
        }
        for (const std::string& path : request.layout_files) add_layouts(read(path, {}));
        for (const std::string& text : request.layouts) {
            const std::uint32_t file = sources_.add("--layout", text);
            if (text.find('=') == std::string::npos) {
                diagnostics_.error({file, 1, 1}, "expected an array type, '=' and its layout")
                    .help("put all three in quotes, as in --layout 'Name = soa'");
                continue;
            }
            auto layout = parse_layout(sources_, file, diagnostics_);
            if (layout) program_.replacement_layouts.push_back(std::move(*layout));
        }
        for (const std::string& text : request.definitions) {
            auto definition = parse_definition(sources_, sources_.add("-D", text), diagnostics_);
            if (definition) program_.definitions.push_back(std::move(*definition));
        }
        return std::move(program_);
    }

    Program load(const std::string& path, ast::File file) {
        add(path, std::move(file));
        return std::move(program_);
    }

private:
    bool is_new(const std::string& path) {
        std::error_code error;
        const fs::path canonical = fs::weakly_canonical(path, error);
        return seen_.insert(error ? fs::path(path) : canonical).second;
    }

    ast::File read(const std::string& path, Location wanted_at) {
        std::optional<std::string> text = read_source(path, wanted_at, diagnostics_);
        if (!text) {
            program_.unreadable_paths.push_back(path);
            return {.is_incomplete = true};
        }
        program_.paths.push_back(path);
        return parse(path, std::move(*text), wanted_at);
    }

    ast::File parse(const std::string& path, std::string text, Location wanted_at) {
        const std::optional<std::uint32_t> file = add_source(path, std::move(text), wanted_at, sources_, diagnostics_);
        return file ? parse_file(sources_, *file, diagnostics_) : ast::File{.is_incomplete = true};
    }

    void add(const std::string& path, ast::File file) {
        for (const ast::Name& imported : file.imports) {
            const std::string target = (fs::path(path).parent_path() / imported.text).string();
            if (!is_new(target)) continue;
            if (seen_.size() > limits::imported_files) {
                throw LimitExceeded{imported.location,
                                    fmt::format("too many imports: the limit is {} files", limits::imported_files)};
            }
            add(target, read(target, imported.location));
        }
        append(program_.declarations, file.declarations);
        append(program_.layouts, file.layouts);
        program_.is_incomplete |= file.is_incomplete;
    }

    void add_layouts(ast::File file) {
        std::vector<ast::Name> strays = file.imports;
        for (const ast::Declaration& declaration : file.declarations) {
            if (declaration.kind != ast::Declaration::Kind::Invalid) strays.push_back(declaration.names.front());
        }
        if (!strays.empty()) {
            diagnostics_.error(strays.front().location, "a file given to --layouts holds only 'layout' declarations");
        }
        append(program_.replacement_layouts, file.layouts);
    }

    Sources& sources_;
    Diagnostics& diagnostics_;
    Program program_;
    std::set<fs::path> seen_;
};

}  // namespace

std::optional<std::string> read_source(std::FILE* stream, const std::string& name, Location wanted_at,
                                       Diagnostics& diagnostics) {
    std::string text;
    while (stream != nullptr && std::ferror(stream) == 0) {
        if (std::feof(stream) != 0 || text.size() > limits::file_bytes) return text;
        char buffer[1 << 14];
        text.append(buffer, std::fread(buffer, 1, sizeof buffer, stream));
    }
    diagnostics.error(wanted_at, fmt::format("cannot read '{}': {}", name, std::strerror(errno)));
    return std::nullopt;
}

std::optional<std::string> read_source(const std::string& path, Location wanted_at, Diagnostics& diagnostics) {
    const auto close = [](std::FILE* stream) { std::fclose(stream); };
    const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(path.c_str(), "rb"), close);
    return read_source(stream.get(), path, wanted_at, diagnostics);
}

std::optional<std::uint32_t> add_source(const std::string& path, std::string text, Location wanted_at, Sources& sources,
                                        Diagnostics& diagnostics) {
    if (text.size() > limits::file_bytes) {
        diagnostics.error(wanted_at,
                          fmt::format("'{}' is too large: the limit is {} MiB", path, limits::file_bytes >> 20));
        return std::nullopt;
    }
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    // A lone CR ends a line too.
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
    }
    return sources.add(path, std::move(text));
}

Program load_program(const Request& request, Sources& sources, Diagnostics& diagnostics) {
    return Loader(sources, diagnostics).load(request);
}

Program load_imports(const std::string& path, ast::File file, Sources& sources, Diagnostics& diagnostics) {
    return Loader(sources, diagnostics).load(path, std::move(file));
}

}  // namespace layc::frontend
