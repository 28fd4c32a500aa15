// Where blanks go and where lines may break, whatever the width of the page.
#pragma once

#include "frontend/format/spacing.hpp"
#include "frontend/syntax/outline.hpp"

namespace layc::frontend {

/// A run of tokens that is on one line if it can be, and is otherwise *broken*. Groups nest.
struct Group {
    enum class Kind {
        File,
        /// A declaration or statement with braces. An `if` and its `else`s are one.
        Braced,
        /// What stands before an opening brace.
        Header,
        /// From `(` or `[` to its partner.
        List,
        /// Operands with operators of one precedence between them.
        Chain,
        Plain,
    };

    Kind kind = Kind::Plain;
    std::size_t parent = 0;
    /// Positions of tokens.
    std::size_t first = 0;
    std::size_t last = 0;
    /// If its entries need more than one line, each gets its own.
    bool stacks_entries = false;
};

/// The place between a token and the one before it.
struct Gap {
    /// When a line ends here, if the group is broken. Comments can end one anywhere.
    enum class Break { Never, IfNeeded, Always };

    /// The innermost one that holds both tokens.
    std::size_t group = 0;
    Break breaks = Break::Never;
    bool has_blank = false;
    /// Just inside the brackets of a list or block.
    bool follows_opening = false;
    bool precedes_closing = false;
    /// The token would start its line under the start of the group, as a closing bracket does.
    bool is_outdented = false;
    /// No group around it can be on one line.
    bool forces_lines = false;
    /// The author ended a line here, which is needed enough.
    bool was_broken = false;
    bool wants_empty_line = false;
    /// For IfNeeded: the last token of what has to fit after it.
    std::size_t entry_last = 0;
    /// Further blanks that line the token up with those above and below.
    std::size_t padding = 0;
    /// The columns at which the token would start and end if the whole file were one line.
    std::size_t start = 0;
    std::size_t end = 0;
};

struct Plan {
    /// By their first tokens, the outer ones first.
    std::vector<Group> groups;
    /// One for each token.
    std::vector<Gap> gaps;
};

Plan plan_breaks(const Outline& outline, const std::vector<Spacing>& spacings);

/// Whether a blank parts a comment from the token before it, or after it, on the same line.
inline bool has_blank_after(const Token& token) { return !token.is_any({"(", "["}); }
inline bool has_blank_before(const Token& token) { return !token.is_any({",", ";", ")", "]"}); }

}  // namespace layc::frontend
