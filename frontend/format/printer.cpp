#include "frontend/format/printer.hpp"

namespace layc::frontend {
namespace {

constexpr std::size_t indent_step = 4;
/// Past its statement. Deeper nesting would leave no room on the line.
constexpr std::size_t deepest_continuation = 40;

class PlanPrinter {
public:
    PlanPrinter(const Plan& plan, const Tokens& tokens, const std::vector<Spacing>& spacings, Page& page)
        : plan_(plan), tokens_(tokens), spacings_(spacings), page_(page), forced_(tokens.size()), run_last_(forced_) {
        for (std::size_t at = 1; at < tokens.size(); ++at) {
            forced_[at] = forced_[at - 1] + (plan.gaps[at].forces_lines ? 1 : 0);
        }
        run_last_.back() = tokens.size() - 1;
        for (std::size_t at = tokens.size() - 1; at > 0; --at) {
            const Gap& gap = plan.gaps[at];
            run_last_[at - 1] = gap.breaks != Gap::Break::Never || gap.forces_lines ? at - 1 : run_last_[at];
        }
    }

    void print() {
        frames_.push_back({.is_broken = true});
        for (std::size_t at = 0; at < tokens_.size() && !page_.is_full(); ++at) {
            write_gap(at);
            while (frames_.size() < plan_.groups.size() && plan_.groups[frames_.size()].first == at) open_group();
            page_.write(tokens_[at].text);
        }
    }

private:
    /// What became of a group.
    struct Frame {
        bool is_broken = false;
        bool is_stacked = false;
        /// The indents of a line that starts with its closing bracket, and of its other lines.
        std::size_t outer = 0;
        std::size_t inner = 0;
        /// The least `outer` for a chain in it, which keeps the chain's lines apart from those that follow.
        std::size_t floor = 0;
        /// The indent of the statement that it is in.
        std::size_t margin = 0;
        /// The line on which its latest entry began.
        std::size_t entry_line = 0;
    };

    /// Whether these tokens, and those that cannot be parted from them, fit on the line from this column on.
    bool fits(std::size_t column, std::size_t first, std::size_t last) const {
        last = run_last_[last];
        return forced_[last] == forced_[first] &&
               column + plan_.gaps[last].end - plan_.gaps[first].start <= Page::width;
    }

    void open_group() {
        using enum Group::Kind;
        const Group& group = plan_.groups[frames_.size()];
        const Frame& parent = frames_[group.parent];
        Frame frame{.is_broken = parent.is_broken && !fits(page_.column(), group.first, group.last),
                    .outer = page_.indent(),
                    .margin = parent.margin,
                    .entry_line = page_.line()};
        if (group.kind == Chain || group.kind == Plain) frame.outer = std::max(frame.outer, parent.floor);
        frame.inner =
            std::min(frame.outer + (group.kind == Header ? 2 : 1) * indent_step, frame.margin + deepest_continuation);
        if (group.kind == Braced) frame.margin = frame.inner;
        if (group.kind == Header) frame.floor = frame.outer + indent_step;
        if (group.kind == Chain) frame.floor = frame.inner;
        if (group.kind == Plain) frame.floor = parent.floor;
        frames_.push_back(frame);
    }

    bool takes_break(std::size_t at) const {
        const Gap& gap = plan_.gaps[at];
        const Frame& frame = frames_[gap.group];
        if (!frame.is_broken || gap.breaks == Gap::Break::Never) return false;
        if (gap.breaks == Gap::Break::Always || gap.was_broken || gap.forces_lines || frame.is_stacked) return true;
        // Only a lone closing bracket is little enough of a long entry to share its line with the next one.
        if (frame.entry_line != page_.line() && closing_at_line_start_ != at - 1) return true;
        return !fits(page_.column() + gap.start - plan_.gaps[at - 1].end, at, gap.entry_last);
    }

    /// The line ends before each comment of a gap, and then those before its token.
    std::vector<int> newlines_in(std::size_t at, bool breaks) const {
        const Gap& gap = plan_.gaps[at];
        const Spacing& spacing = spacings_[at];
        const Group::Kind kind = plan_.groups[gap.group].kind;
        const bool holds_entries =
            kind == Group::Kind::File || kind == Group::Kind::Braced || kind == Group::Kind::List;
        const int most = holds_entries || !spacing.comments.empty() ? 2 : 1;
        std::vector<int> newlines;
        for (const Comment& comment : spacing.comments) newlines.push_back(std::min(comment.newlines, most));
        newlines.push_back(breaks || !spacing.comments.empty() ? std::min(spacing.newlines, most) : 0);

        if (gap.follows_opening) newlines.front() = std::min(newlines.front(), 1);
        if (gap.precedes_closing) newlines.back() = std::min(newlines.back(), 1);
        if (breaks && (gap.precedes_closing || !spacing.has_newline())) {
            // A comment in the middle of a line is about what follows it, if that is a whole entry.
            const bool starts_entry = holds_entries && !gap.precedes_closing;
            (starts_entry ? newlines.front() : newlines.back()) = gap.wants_empty_line ? 2 : 1;
        }
        if (at == 0) newlines.front() = 0;
        return newlines;
    }

    void write_gap(std::size_t at) {
        const Gap& gap = plan_.gaps[at];
        const Group& group = plan_.groups[gap.group];
        const std::vector<Comment>& comments = spacings_[at].comments;
        Frame& frame = frames_[gap.group];
        const bool breaks = takes_break(at);
        const std::vector<int> newlines = newlines_in(at, breaks);

        for (std::size_t index = 0; index < comments.size(); ++index) {
            const bool has_blank =
                !comments[index].ends_line() && (index > 0 || at == 0 || has_blank_after(tokens_[at - 1]));
            advance(newlines[index], gap.is_outdented && !gap.precedes_closing ? frame.outer : frame.inner, has_blank);
            page_.write(comments[index]);
        }
        advance(newlines.back(), gap.is_outdented ? frame.outer : frame.inner,
                comments.empty() ? gap.has_blank : has_blank_before(tokens_[at]));

        if (gap.padding > 0 && !frame.is_broken && frames_[group.parent].is_broken &&
            fits(page_.column() + gap.padding, at, group.last)) {
            page_.write(std::string(gap.padding, ' '));
        }
        if (gap.breaks != Gap::Break::Never) frame.entry_line = page_.line();
        if (breaks && gap.precedes_closing) closing_at_line_start_ = at;
        if (breaks && gap.follows_opening && !gap.precedes_closing && group.stacks_entries) {
            frame.is_stacked = !fits(page_.column(), at, group.last - 1);
        }
    }

    void advance(int newlines, std::size_t indent, bool has_blank) {
        for (int line = 0; line < newlines; ++line) page_.start_line(indent);
        if (has_blank && !page_.is_line_empty()) page_.write(" ");
    }

    const Plan& plan_;
    const Tokens& tokens_;
    const std::vector<Spacing>& spacings_;
    Page& page_;
    /// For each token: how many gaps up to it force lines, and the last token before the next chance of a break.
    std::vector<std::size_t> forced_;
    std::vector<std::size_t> run_last_;
    std::vector<Frame> frames_;
    /// The latest such token.
    std::size_t closing_at_line_start_ = 0;
};

}  // namespace

void print_plan(const Plan& plan, const Tokens& tokens, const std::vector<Spacing>& spacings, Page& page) {
    PlanPrinter(plan, tokens, spacings, page).print();
}

}  // namespace layc::frontend
