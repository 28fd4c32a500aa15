#pragma once

#include <optional>

#include "migrate/parse/clang.hpp"

namespace layc::migrate {

/// Changes to a configuration that make the preprocessor take other branches.
struct Overrides {
    struct Setting {
        bool is_defined = false;
        /// Without one, a definition that the program gives stands.
        std::optional<std::int64_t> value;

        bool operator==(const Setting&) const = default;
    };

    std::map<std::string, Setting, std::less<>> macros;
    /// The outcomes of directives that no macro of the program's decides, such as `#if 0` and `#ifdef _WIN32`.
    std::map<std::pair<FileId, int>, bool> forced;

    /// These with what else a branch needs to be taken, if the two agree.
    std::optional<Overrides> reaching(const Files& files, FileId file, int branch) const;
    Unit applied_to(Unit unit, const Files& files) const;
};

}  // namespace layc::migrate
