#pragma once

#include "migrate/analysis/subject.hpp"

namespace layc::migrate {

/// What the rest of the rewritten program needs of the generated code.
struct GlueNeeds {
    /// The columns that are reached through pointers which may also point at plain structs.
    std::set<const Column*> checked_columns;
    /// Whether a block must get its values back when the array moves on to another.
    bool keeps_former_blocks = false;
    bool receives_later = false;
};

/// Replaces `@` by the name of the struct of arrays, and `$T` by the elements' type.
std::string fill_names(const Subject& subject, std::string_view text);

/// The directives that lead from one nest of a file's branches to another, each outermost first.
std::string change_branches(const Files& files, FileId file, const std::vector<int>& from, const std::vector<int>& to);

/// The struct of arrays for one definition of the element, with the members' own conditions.
std::string glue_type(const Context& context, const Record& element, const GlueNeeds& needs);

/// The functions that allocate, resize, free, read, write and convert it.
std::string glue_functions(const Context& context, const Record& element, const GlueNeeds& needs);

}  // namespace layc::migrate
