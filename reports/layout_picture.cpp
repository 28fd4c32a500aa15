#include "reports/layout_picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "reports/markup.hpp"
#include "reports/order_picture.hpp"

namespace layc::reports {
namespace {

using namespace ir;

// In pixels.
constexpr double picture_width = 1100;
constexpr double edge = 12;
constexpr double memory_left = 192;
constexpr double memory_width = picture_width - memory_left - edge;
constexpr double row_height = 24;
constexpr double letter_width = 6.7;
constexpr double narrowest_numbered = 3 * letter_width;

constexpr std::int64_t wanted_elements = 2;
constexpr std::int64_t most_rows = 16;
constexpr std::int64_t most_planes = 4;
constexpr std::size_t most_blocks = 48;

constexpr const char* picture_frame =
    R"(<svg xmlns="http://www.w3.org/2000/svg" class="layout" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" )"
    R"(font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="11" fill="#1c2430">
<style>.layout text{{pointer-events:none}}.layout .note{{fill:#5d6877}}.layout .title{{font-size:15px;font-weight:bold}})"
    R"(.layout .line{{fill:none;stroke:#39434f}}</style>
<defs><pattern id="padding" width="6" height="6" patternUnits="userSpaceOnUse"><path d="M0 6L6 0" stroke="#b9c1cb"/></pattern></defs>
<rect width="100%" height="100%" fill="#fff"/>
{2}</svg>
)";

/// One scalar as it lies in a block of memory.
struct Code {
    std::size_t stored = 0;
    std::int64_t element = 0;
    std::int64_t slot = 0;
    std::int64_t first_bit = 0;
};

/// What a stored leaf holds.
struct Content {
    enum class Kind { Value, Key, SpillWord };

    /// That of the value, of the key's value, or of the length beside the spill word.
    Cell cell;
    Kind kind = Kind::Value;
};

std::vector<Content> contents_of(const Layout& layout) {
    std::vector<Content> contents;
    for (const Cell& cell : layout.plan.cells) contents.push_back({cell});
    for (const Cell& cell : layout.plan.cells) {
        if (cell.key_bits != 0) contents.push_back({cell, Content::Kind::Key});
    }
    for (const ListLayout& list : layout.lists) {
        if (list.arena) contents.push_back({layout.plan.cells[list.length], Content::Kind::SpillWord});
    }
    return contents;
}

std::int64_t divide_up(std::int64_t value, std::int64_t divisor) { return (value + divisor - 1) / divisor; }

/// Cuts a path at the front, where it says least.
std::string fitted(const std::string& text, double width) {
    const auto room = static_cast<std::size_t>(std::max(0.0, width / letter_width));
    return text.size() <= room ? text : room < 5 ? "" : "…" + text.substr(text.size() - room + 1);
}

class PanelPainter {
public:
    PanelPainter(const Module& module, const LayoutPanel& panel, std::int64_t cache_line, const ProfileSummary& summary,
                 std::string& svg, double& y)
        : type_(module.array_types[panel.type]),
          panel_(panel),
          layout_(&panel.layout),
          line_bits_(cache_line * byte_bits),
          svg_(svg),
          y_(y),
          contents_(contents_of(panel.layout)) {
        for (const Column& column : columns_of(module.records, type_.element.type)) {
            if (column.slot < Profile::max_slots) paths_[{column.leaf, column.slot}] = column.path;
        }
        for (const ProfileSummary::Array& array : summary.arrays) {
            if (array.type != panel.type) continue;
            for (const ProfileSummary::Field& field : array.fields) {
                const auto slots = field.slot ? 1 : type_.leaves[field.leaf].slot_count();
                double& total = accesses_[{field.leaf, field.slot.value_or(0)}];
                total += static_cast<double>(field.accesses()) / static_cast<double>(slots);
                most_accesses_ = std::max(most_accesses_, total);
            }
        }
    }

    void paint() {
        y_ += 26;
        const double bytes = layout_->bytes_per_element();
        text(edge, y_,
             fmt::format("{}: {:.6g} byte{} per element{}", panel_.title, bytes, bytes == 1 ? "" : "s",
                         layout_->arenas.empty() ? "" : ", and more in arenas"),
             R"(class="title")");
        y_ += 20;
        for (std::int64_t bit = 0; bit < line_bits_; bit += line_bits_ / 8) {
            text(x_of(bit), y_, std::to_string(bit / byte_bits), R"(class="note")");
        }
        text(memory_left - 8, y_, "byte in the cache line", R"(class="note" text-anchor="end")");
        y_ += 5;
        paint_groups();
        for (const ListLayout& list : layout_->lists) {
            if (list.arena) PanelPainter(*this).paint_arena(list);
        }
        paint_legend();
        if (!panel_.positions.empty()) {
            paint_order(*layout_, type_.rank, panel_.positions, line_bits_ / byte_bits, memory_left, svg_, y_);
        } else if (layout_->plan.order) {
            note(fmt::format("Elements come in the order {}.", to_string(*layout_->plan.order)));
        }
    }

private:
    double width_of(std::int64_t bits) const {
        return memory_width * static_cast<double>(bits) / static_cast<double>(line_bits_);
    }
    double x_of(std::int64_t bit) const { return memory_left + width_of(bit); }
    std::int64_t bits_of(const Code& code) const { return layout_->placements[code.stored].bits; }
    bool is_arena() const { return layout_ != &panel_.layout; }
    const char* unit() const { return is_arena() ? "item" : "element"; }

    void paint_groups() {
        const std::size_t shown = std::min(layout_->groups.size(), most_blocks);
        const std::vector<int> groups = busiest_groups_first();
        for (std::size_t at = 0; at < shown; ++at) paint_group(groups[at]);
        if (shown < layout_->groups.size())
            note(fmt::format("and {} more blocks of memory", layout_->groups.size() - shown));
    }

    /// Turns this painter into one for the arena.
    void paint_arena(const ListLayout& list) {
        const std::string path = layout_->stored[list.length].path;
        std::vector<Content> items;
        for (const int item : list.items) items.push_back(contents_[item]);
        contents_ = std::move(items);
        layout_ = &layout_->arenas[*list.arena];
        y_ += 6;
        note(fmt::format("The arena of {}: {}, {:.6g} bytes each, in a run that its spill word points to.", path,
                         list.inline_slots == 0 ? "the items of a list"
                                                : fmt::format("a list's items from [{}] on", list.inline_slots),
                         layout_->bytes_per_element()));
        paint_groups();
    }

    /// The slot of the declared leaf, in which a list has one item, and which item the code belongs to.
    std::pair<std::int64_t, std::int64_t> slot_and_item(const Code& code) const {
        const Cell& cell = contents_[code.stored].cell;
        const Leaf& leaf = type_.leaves[cell.leaf];
        if (!leaf.is_item() || is_arena() || cell.inline_slots == 0) return {cell.slot.value_or(code.slot), 0};
        const std::int64_t scalars = product({leaf.extents.begin() + leaf.list->axis + 1, leaf.extents.end()});
        const std::int64_t item = code.slot / scalars;
        return {item / *cell.inline_slots * scalars + code.slot % scalars, item % *cell.inline_slots};
    }

    void text(double x, double y, const std::string& words, std::string_view attributes = {}) {
        svg_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, escape_markup(words));
    }

    void note(const std::string& words) {
        text(memory_left, y_ + 8, words, R"(class="note")");
        y_ += 18;
    }

    std::string name_of(const Code& code) const {
        const auto& [cell, kind] = contents_[code.stored];
        const Leaf& leaf = type_.leaves[cell.leaf];
        const auto [slot, item] = slot_and_item(code);
        const auto found = paths_.find({cell.leaf, slot});
        if (kind == Content::Kind::SpillWord)
            return "spill(" + (found == paths_.end() ? leaf.path : found->second) + ")";
        const std::string name = found == paths_.end()
                                     ? long_field_name(leaf)
                                     : field_name(leaf, found->second, is_arena() ? "" : std::to_string(item));
        return name + (kind == Content::Kind::Key ? " key" : "");
    }

    std::string label_of(const std::vector<std::size_t>& members) const {
        if (members.empty()) return "";
        if (is_arena()) return "arena";
        const Cell& cell = contents_[members[0]].cell;
        const Arrangement& arrangement = layout_->plan.groups[*cell.group];
        const std::string& path = type_.leaves[cell.leaf].path;
        if (arrangement.kind == Arrangement::Kind::Soa) return path + (path.empty() ? "whole" : " whole");
        return to_string(arrangement);
    }

    /// A comparison with a sliced field reads its key, and seldom more.
    double warmth_of(const Code& code) const {
        if (accesses_.empty()) return 0;
        const auto& [cell, kind] = contents_[code.stored];
        const bool is_whole = type_.leaves[cell.leaf].slot_count() > Profile::max_slots;
        const double accesses = accesses_.at({cell.leaf, is_whole ? 0 : slot_and_item(code).first});
        const double warmth = warmth_at(accesses, most_accesses_);
        return cell.key_bits != 0 && kind != Content::Kind::Key ? std::min(warmth, 0.25) : warmth;
    }

    std::vector<int> busiest_groups_first() const {
        std::vector<double> warmths(layout_->groups.size());
        for (std::size_t stored = 0; stored < layout_->placements.size(); ++stored) {
            double& warmth = warmths[layout_->placements[stored].group];
            warmth = std::max(warmth, warmth_of({stored}));
        }
        std::vector<int> groups(warmths.size());
        std::iota(groups.begin(), groups.end(), 0);
        std::ranges::stable_sort(groups, std::greater(), [&](int group) { return warmths[group]; });
        return groups;
    }

    /// Hues a golden angle apart differ most from their neighbours.
    std::string fill_of(const Code& code) const {
        if (!accesses_.empty()) return heat_colour(warmth_of(code));
        const auto& [cell, kind] = contents_[code.stored];
        return fmt::format("hsl({},{}%,{}%)", (210 + 137 * cell.leaf) % 360, kind == Content::Kind::SpillWord ? 20 : 68,
                           code.element == 0 ? 68 : 88);
    }

    /// Adds the codes of one stored leaf that start before `end`.
    void find_codes(std::size_t stored, std::int64_t plane, std::int64_t end, std::vector<Code>& codes) const {
        const Placement& placement = layout_->placements[stored];
        const Group& group = layout_->groups[placement.group];
        const Leaf& leaf = layout_->stored[stored];
        for (std::int64_t element = 0;; ++element) {
            const std::int64_t start = element / group.block_length * group.block_bits + placement.offset +
                                       element % group.block_length * placement.lane_stride;
            if (start >= end) return;
            if (group.planes > 1) codes.push_back({stored, element, plane, start});
            for (std::int64_t slot = 0; slot < leaf.slot_count() && group.planes == 1; ++slot) {
                std::int64_t bit = start;
                for (std::int64_t axis = std::ssize(leaf.extents) - 1, rest = slot; axis >= 0;
                     rest /= leaf.extents[axis--]) {
                    bit += rest % leaf.extents[axis] * placement.inner_strides[axis];
                }
                if (bit >= end) break;
                codes.push_back({stored, element, slot, bit});
            }
        }
    }

    void paint_group(int index) {
        const Group& group = layout_->groups[index];
        if (layout_->order().is_bricked() && &group == &layout_->groups.back())
            return note("and a table that says where each brick is, with 8 bytes for each");
        std::vector<std::size_t> members;
        for (std::size_t stored = 0; stored < layout_->placements.size(); ++stored) {
            if (layout_->placements[stored].group == index) members.push_back(stored);
        }
        const std::int64_t bits = divide_up(wanted_elements, group.block_length) * group.block_bits;
        const std::int64_t rows = std::clamp<std::int64_t>(divide_up(bits, line_bits_), 1, most_rows);
        for (std::int64_t plane = 0; plane < std::min(group.planes, most_planes); ++plane) {
            std::vector<Code> codes;
            for (const std::size_t stored : members) find_codes(stored, plane, rows * line_bits_, codes);
            const bool is_run =
                members.size() == 1 && (group.planes > 1 || layout_->stored[members[0]].slot_count() == 1);
            const std::string label = is_run ? name_of({members[0], 0, plane}) : label_of(members);
            text(memory_left - 8, y_ + 16, fitted(label, memory_left - 8 - edge), R"(text-anchor="end")");
            paint_block(codes, rows, is_run);
        }
        if (group.planes > most_planes) note(fmt::format("and {} more planes like these", group.planes - most_planes));
        if (group.block_bits > rows * line_bits_)
            note(fmt::format("and so on: this block is {} bytes long", group.block_bits / byte_bits));
    }

    void paint_block(const std::vector<Code>& codes, std::int64_t rows, bool is_run) {
        const double height = static_cast<double>(rows) * row_height;
        svg_ += fmt::format(
            "<g class=\"block\"><rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"url(#padding)\"/>\n",
            memory_left, y_, memory_width, height);
        const std::int64_t run_bits = is_run && rows == 1 && !codes.empty() ? bits_of(codes.front()) : line_bits_;
        if (run_bits == 1 && std::ssize(codes) == line_bits_) {
            paint_bit_plane(codes.front());
        } else {
            for (const Code& code : codes) paint_rows_of(code, rows * line_bits_, is_run);
        }
        if (width_of(run_bits) < narrowest_numbered) label_run(codes);
        std::string ticks;
        for (std::int64_t row = 0; row < rows; ++row, y_ += row_height) {
            for (std::int64_t bit = byte_bits; bit < line_bits_; bit += byte_bits)
                ticks += fmt::format("M{:.1f} {}v-3", x_of(bit), y_ + row_height);
            svg_ += fmt::format("<rect class=\"line\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"/>", memory_left, y_,
                                memory_width, row_height);
        }
        svg_ += fmt::format("<path d=\"{}\" stroke=\"#39434f\" stroke-width=\".6\"/></g>\n", ticks);
        y_ += 7;
    }

    /// Single bits are too narrow to point at.
    void paint_bit_plane(const Code& first) {
        svg_ += fmt::format(
            "<rect x=\"{0}\" y=\"{1}\" width=\"{2}\" height=\"{3}\" fill=\"{4}\"/>"
            "<path d=\"M{0} {5}h{2}\" stroke=\"#fff\" stroke-width=\"{3}\" stroke-dasharray=\".25 {6}\"/>\n",
            memory_left, y_, memory_width, row_height, fill_of(first), y_ + row_height / 2, width_of(1) - 0.25);
    }

    void label_run(const std::vector<Code>& codes) {
        const std::int64_t bits = bits_of(codes.front());
        const std::string words =
            fmt::format("{}s 0 to {}, {} bit{} each", unit(), codes.back().element, bits, bits == 1 ? "" : "s");
        const double middle = memory_left + memory_width / 2;
        const double width = letter_width * static_cast<double>(words.size() + 2);
        svg_ += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="15" rx="3" fill="#fff"/>)",
                            middle - width / 2, y_ + 4, width);
        text(middle, y_ + 15, words, R"(text-anchor="middle")");
    }

    void paint_rows_of(const Code& code, std::int64_t last_bit, bool is_run) {
        const std::int64_t end = std::min(code.first_bit + bits_of(code), last_bit);
        for (std::int64_t bit = code.first_bit; bit < end; bit = (bit / line_bits_ + 1) * line_bits_)
            paint_code(code, bit, std::min(end - bit, line_bits_ - bit % line_bits_), is_run);
    }

    /// Where a name does not fit, the role in its list says more than the end of the path.
    std::string short_name(const Code& code, const std::string& name, double width) const {
        const auto& [cell, kind] = contents_[code.stored];
        const Leaf& leaf = type_.leaves[cell.leaf];
        if (!leaf.is_length() || fitted(name, width) == name) return fitted(name, width);
        return fitted(kind == Content::Kind::SpillWord ? "spill" : "length", width);
    }

    /// The part of a code that lies in one row.
    void paint_code(const Code& code, std::int64_t bit, std::int64_t bits, bool is_run) {
        const std::int64_t row = bit / line_bits_;
        const double x = x_of(bit % line_bits_);
        const double y = y_ + static_cast<double>(row) * row_height;
        const double width = width_of(bits);
        const std::string name = name_of(code);
        svg_ += fmt::format(
            "<rect class=\"code\" x=\"{:.2f}\" y=\"{}\" width=\"{:.2f}\" height=\"{}\" fill=\"{}\" stroke=\"#fff\" "
            "stroke-width=\"{}\">"
            "<title>{} of {} {}: {} bits from bit {}</title></rect>\n",
            x, y, width, row_height, fill_of(code), width < 6 ? 0.4 : 1, escape_markup(name), unit(), code.element,
            bits_of(code), code.first_bit);
        std::string label = is_run ? std::to_string(code.element) : fmt::format("{} {}", name, code.element);
        if (fitted(label, width) != label) label = is_run ? "" : short_name(code, name, width - 2);
        const std::string_view ink = ink_on_heat(warmth_of(code));
        if (!label.empty() && width >= narrowest_numbered)
            text(x + width / 2, y + 15, label, fmt::format(R"(text-anchor="middle" fill="{}")", ink));
    }

    void paint_legend() {
        note(
            "A row is one cache line, and a gap starts another block of memory. Numbers count elements. "
            "Hatching is padding.");
        if (accesses_.empty()) return note("Element 0 has the stronger colours.");
        double x = memory_left;
        for (const auto& [share, words] : {std::pair{1.0, "busiest field"},
                                           {0.1, "a tenth of its accesses"},
                                           {0.01, "a hundredth"},
                                           {0.001, "a thousandth"},
                                           {0.0, "none"}}) {
            svg_ += fmt::format("<rect x=\"{:.1f}\" y=\"{}\" width=\"22\" height=\"12\" fill=\"{}\"/>", x, y_ - 2,
                                heat_colour(warmth_at(share, 1)));
            text(x + 28, y_ + 8, words, R"(class="note")");
            x += 48 + letter_width * static_cast<double>(std::string_view(words).size());
        }
        y_ += 18;
    }

    const ArrayType& type_;
    const LayoutPanel& panel_;
    /// The panel's, or one of its arenas.
    const Layout* layout_;
    std::int64_t line_bits_;
    std::string& svg_;
    double& y_;
    /// For each stored leaf.
    std::vector<Content> contents_;
    /// These two are by leaf and slot.
    std::map<std::pair<int, std::int64_t>, std::string> paths_;
    std::map<std::pair<int, std::int64_t>, double> accesses_;
    double most_accesses_ = 0;
};

}  // namespace

std::string draw_layouts(const Module& module, const std::vector<LayoutPanel>& panels, std::int64_t cache_line,
                         const ProfileSummary& summary) {
    std::string svg = panels.empty() ? "<text x=\"12\" y=\"24\">There is no named array type to draw.</text>\n" : "";
    double y = panels.empty() ? 30 : 0;
    for (const LayoutPanel& panel : panels) PanelPainter(module, panel, cache_line, summary, svg, y).paint();
    return fmt::format(picture_frame, picture_width, y + edge, svg);
}

}  // namespace layc::reports
