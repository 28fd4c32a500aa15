#include "frontend/check/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/layout_options.hpp"
#include "frontend/check/layout_paths.hpp"
#include "frontend/limits.hpp"
#include "ir/storage_limits.hpp"

namespace layc::frontend {
namespace {

/// A line in braces, or the options before them.
struct Line {
    LayoutOptions options;
    std::vector<Selection> selections;
    /// Where it has a `_`.
    std::optional<Location> rest;
};

/// Of two lines that give a cell the same option, the one with the greater rank wins.
struct Claim {
    enum class Rank { BeforeBraces, Group, Own };

    const Line* line = nullptr;
    Location location;
    std::pair<Rank, std::size_t> rank_and_depth;
};

/// Works out what the lines of one layout come to for each cell.
class PlanBuilder {
public:
    PlanBuilder(Declarations& declarations, const ir::ArrayType& array, const Line& whole,
                const std::vector<Line>& lines)
        : declarations_(declarations), array_(array), whole_(whole), lines_(lines) {}

    ir::LayoutPlan build(Location location) {
        if (!add_cells(location)) return {};
        std::map<const Line*, std::vector<ir::Cell*>> groups;
        for (ir::Cell& cell : plan_.cells) {
            if (leaf_of(cell).is_length()) continue;
            const std::vector<Claim> claims = claims_on(cell);
            const auto group = std::ranges::find_if(
                claims, [](const Claim& claim) { return claim.line->options.arrangement.has_value(); });
            if (group != claims.end()) groups[group->line].push_back(&cell);
            add_options(cell, claims);
            add_slot_options(cell, claims);
        }
        for (const Line& line : lines_) add_group(line, groups[&line]);
        add_group(whole_, groups[&whole_]);
        for (ir::Cell& cell : plan_.cells) {
            // A layout that names an arrangement gets no storage that it did not ask for.
            if (cell.encoding || plan_.groups.empty() || inferred_.contains(&cell)) continue;
            if (!is_enum(leaf_of(cell))) {
                cell.encoding.emplace();
            } else if (cell.group) {
                cell.encoding = enum_encoding(leaf_of(cell), plan_.groups[*cell.group]);
            }
        }
        finish_lists();
        return says_nothing() ? ir::LayoutPlan{} : std::move(plan_);
    }

private:
    Diagnostics& diagnostics() const { return declarations_.workspace.diagnostics; }
    const ir::Leaf& leaf_of(const ir::Cell& cell) const { return array_.leaves[cell.leaf]; }
    std::string name_of(const ir::Cell& cell) const {
        return leaf_of(cell).path.empty() ? array_.name : leaf_of(cell).path;
    }

    bool says_nothing() const {
        return std::ranges::all_of(plan_.cells,
                                   [](const ir::Cell& cell) { return cell == ir::Cell{.leaf = cell.leaf}; });
    }

    /// A leaf has a cell for each slot if any path has an index into it.
    bool add_cells(Location location) {
        std::vector<const Selection*> splits(array_.leaves.size());
        for (const Line& line : lines_) {
            for (const Selection& selection : line.selections) {
                if (selection.has_index())
                    std::fill_n(splits.begin() + selection.first_leaf, selection.leaf_count, &selection);
            }
        }
        std::int64_t slots = 0;
        for (int index = 0; index < std::ssize(splits); ++index) {
            const ir::Leaf& leaf = array_.leaves[index];
            if (splits[index] == nullptr) {
                plan_.cells.push_back({.leaf = index});
                continue;
            }
            if (is_extern(leaf) || leaf.list) {
                diagnostics()
                    .error(splits[index]->location,
                           fmt::format("a fixed array that {} cannot be laid out slot by slot",
                                       leaf.list ? "holds a list, or is in one," : "holds extern values"))
                    .help("name it without an index");
                return false;
            }
            slots += leaf.slot_count();
            if (slots > limits::separate_slots) {
                diagnostics().error(
                    location, fmt::format("this layout takes fixed arrays apart into too many slots: the limit is {}",
                                          limits::separate_slots));
                return false;
            }
            for (std::int64_t slot = 0; slot < leaf.slot_count(); ++slot) plan_.cells.push_back({index, slot});
        }
        return true;
    }

    /// The strongest first.
    std::vector<Claim> claims_on(const ir::Cell& cell) {
        std::vector<Claim> claims;
        const Claim* group = nullptr;
        const auto rank_of = [](const Line& line) {
            return line.options.arrangement ? Claim::Rank::Group : Claim::Rank::Own;
        };
        for (const Line& line : lines_) {
            for (const Selection& selection : line.selections) {
                if (selection.holds(cell, leaf_of(cell)))
                    claims.push_back({&line, selection.location, {rank_of(line), selection.depth}});
            }
        }
        const bool is_named = !claims.empty();
        const bool is_grouped =
            std::ranges::any_of(claims, [](const Claim& claim) { return claim.line->options.arrangement.has_value(); });
        for (const Line& line : lines_) {
            if (line.rest && !(line.options.arrangement ? is_grouped : is_named))
                claims.push_back({&line, *line.rest, {rank_of(line), 0}});
        }
        for (const Claim& claim : claims) {
            if (!claim.line->options.arrangement) continue;
            if (group == nullptr) group = &claim;
            if (group->line != claim.line)
                report_clash(*group, claim,
                             fmt::format("'{}' is in two groups, but a leaf is in one only", name_of(cell)));
        }
        claims.push_back({&whole_, {}, {Claim::Rank::BeforeBraces, 0}});
        std::ranges::stable_sort(claims, std::greater(), &Claim::rank_and_depth);
        return claims;
    }

    void report_clash(const Claim& first, const Claim& second, const std::string& message) {
        if (reported_.insert(second.location).second)
            diagnostics().error(second.location, message).note(first.location, "it is also named here");
    }

    void add_options(ir::Cell& cell, const std::vector<Claim>& claims) {
        const ir::Leaf& leaf = leaf_of(cell);
        const Claim* stored_by = nullptr;
        const Claim* sliced_by = nullptr;
        const auto ties = [](const Claim* winner, const Claim& claim) {
            return winner != nullptr && winner->line != claim.line && winner->rank_and_depth == claim.rank_and_depth &&
                   !claim.line->options.arrangement;
        };
        for (const Claim& claim : claims) {
            const LayoutOptions& options = claim.line->options;
            cell.is_streaming |= options.is_streaming;
            if (options.key_bits != 0 && !is_extern(leaf)) {
                used_.insert(options.sliced_at);
                if (ties(sliced_by, claim) && cell.key_bits != options.key_bits)
                    report_clash(*sliced_by, claim, fmt::format("'{}' is sliced in two ways", name_of(cell)));
                if (sliced_by == nullptr) cell.key_bits = options.key_bits, sliced_by = &claim;
            }
            for (const StorageOption& storage : options.storage) {
                if (!storage.applies_to(leaf)) continue;
                used_.insert(storage.location);
                if (ties(stored_by, claim))
                    report_clash(*stored_by, claim, fmt::format("'{}' is given storage twice", name_of(cell)));
                if (stored_by != nullptr) continue;
                stored_by = &claim;
                cell.encoding = encoding_for(storage, leaf, cell.slot, name_of(cell), declarations_);
            }
            if (options.is_inferred && stored_by == nullptr) stored_by = &claim, inferred_.insert(&cell);
        }
    }

    void add_slot_options(ir::Cell& cell, const std::vector<Claim>& claims) {
        const ir::Leaf& leaf = leaf_of(cell);
        const bool has_slots = leaf.extents.size() > (is_extern(leaf) ? 1 : 0);
        for (const Claim& claim : claims) {
            const LayoutOptions& options = claim.line->options;
            if (options.slots && has_slots) {
                used_.insert(options.slots_at);
                if (!cell.slots && !cell.slot) cell.slots = options.slots;
            }
            if (!options.inline_slots || !leaf.list) continue;
            used_.insert(options.inline_at);
            Claim& winner = inlined_by_.try_emplace(cell.leaf - leaf.list->distance, claim).first->second;
            if (winner.rank_and_depth < claim.rank_and_depth) winner = claim;
            if (winner.rank_and_depth == claim.rank_and_depth &&
                winner.line->options.inline_slots != options.inline_slots)
                report_clash(
                    winner, claim,
                    fmt::format("'{}' is inlined in two ways", array_.leaves[cell.leaf - leaf.list->distance].path));
        }
    }

    /// Gives each list one number of inline slots, and its length the group of its first item.
    void finish_lists() {
        std::optional<std::int64_t> count;
        for (auto cell = plan_.cells.begin(); cell != plan_.cells.end(); ++cell) {
            const ir::Leaf& leaf = leaf_of(*cell);
            if (leaf.is_length()) {
                cell->group = cell[1].group;
                count = inlined_by_.contains(cell->leaf) ? inline_slots(cell->leaf) : std::nullopt;
            }
            if (leaf.list) cell->inline_slots = count;
        }
    }

    std::optional<std::int64_t> inline_slots(int length) {
        const LayoutOptions& options = inlined_by_[length].line->options;
        const ir::Leaf& list = array_.leaves[length];
        const std::int64_t count = std::min(*options.inline_slots, list.list->bound);
        if (count == ir::max_list_length) {
            diagnostics()
                .error(options.inline_at, fmt::format("'inline(all)' needs a bound, but '{}' has none", list.path))
                .help("declare one, as in 'list<i32, 8>', or inline some slots, as in 'inline(8)'");
            return std::nullopt;
        }
        std::int64_t scalars = 0;
        for (const int item : item_leaves(array_.leaves, length)) scalars += array_.leaves[item].slot_count();
        if (count <= limits::inline_slots && count * scalars <= limits::value_scalars) return count;
        diagnostics().error(options.inline_at,
                            fmt::format("this inlines too much of '{}': the limit is {} slots and {} scalars",
                                        list.path, limits::inline_slots, limits::value_scalars));
        return std::nullopt;
    }

    void add_group(const Line& line, const std::vector<ir::Cell*>& members) {
        for (ir::Cell* cell : members) cell->group = static_cast<int>(plan_.groups.size());
        if (!members.empty()) plan_.groups.push_back(*line.options.arrangement);
        for (const StorageOption& storage : line.options.storage) {
            if (!used_.contains(storage.location))
                report_unused(storage, std::ranges::any_of(array_.leaves, is_enum), diagnostics());
        }
        if (line.options.key_bits != 0 && !used_.contains(line.options.sliced_at)) {
            diagnostics().error(line.options.sliced_at, "'sliced' is for scalars, but this names none");
        }
        if (line.options.inline_slots && !used_.contains(line.options.inline_at))
            diagnostics().error(line.options.inline_at, "'inline' is for lists, but this names none");
        // Beside an arrangement they say how it treats whatever inner arrays there are.
        if (line.options.slots && !line.options.arrangement && !used_.contains(line.options.slots_at))
            diagnostics().error(line.options.slots_at,
                                "'split' and 'whole' are for fixed arrays and lists, but this names none");
    }

    Declarations& declarations_;
    const ir::ArrayType& array_;
    const Line& whole_;
    const std::vector<Line>& lines_;
    ir::LayoutPlan plan_;
    /// The options that have found a leaf of their kind.
    std::set<Location> used_;
    std::set<Location> reported_;
    std::set<const ir::Cell*> inferred_;
    /// By the leaf of a list's length.
    std::map<int, Claim> inlined_by_;
};

/// The array type is null if it has an error.
void request_layout(const ast::Layout& layout, ir::ArrayType* array, Declarations& declarations) {
    Diagnostics& diagnostics = declarations.workspace.diagnostics;
    if (layout.options.empty() && !layout.has_braces) {
        diagnostics.error(layout.array.location, "this layout is empty")
            .help("name an arrangement, such as 'soa', or write 'auto'");
    }
    const Line whole{read_layout_options(layout.options, array, false, declarations)};
    bool is_valid = array != nullptr && whole.options.is_valid;
    std::vector<Line> lines;
    for (const ast::LayoutLine& written : layout.lines) {
        Line& line = lines.emplace_back(Line{read_layout_options(written.options, array, true, declarations)});
        is_valid &= line.options.is_valid;
        for (const ast::Path& path : written.paths) {
            if (array == nullptr) continue;
            if (is_rest(path, *array, declarations.module)) {
                line.rest = path.location;
            } else if (auto selection = select_leaves(path, *array, declarations)) {
                line.selections.push_back(std::move(*selection));
            } else {
                is_valid = false;
                line.options.storage.clear();
                line.options.key_bits = 0;
                line.options.slots.reset();
                line.options.inline_slots.reset();
            }
        }
    }
    if (array == nullptr) return;
    // With a faulty line, nobody knows what it would have overridden or left to `_`. The others can still be judged.
    if (!is_valid) std::erase_if(lines, [](const Line& line) { return line.rest || line.options.arrangement; });
    const Line nothing;
    array->request = PlanBuilder(declarations, *array, is_valid ? whole : nothing, lines).build(layout.array.location);
    array->request.order = whole.options.order;
}

ir::ArrayType* find_array(const ast::Name& name, Declarations& declarations) {
    const auto is_array = [](const Global& global) { return global.kind() == ast::Declaration::Kind::Array; };
    const Global* global = declarations.find(name.text);
    if (global == nullptr && !declarations.may_be_declared(name.text)) {
        declarations.report_unknown(name, fmt::format("unknown array type '{}'", name.text),
                                    [&] { return declarations.names(is_array); });
    } else if (global != nullptr && !is_array(*global)) {
        declarations.workspace.diagnostics
            .error(name.location,
                   fmt::format("only an array type has a layout, but '{}' is {}", name.text, global->description()))
            .note(global->name.location, "it is declared here");
    } else if (global != nullptr && declarations.resolve(name) != nullptr) {
        return &declarations.module.array_types[*global->type.array_type];
    }
    return nullptr;
}

}  // namespace

void request_layouts(const Program& program, Declarations& declarations) {
    std::map<std::string, const ast::Layout*> chosen;
    for (const ast::Layout& layout : program.layouts) {
        const auto [first, is_new] = chosen.emplace(layout.array.text, &layout);
        if (is_new) continue;
        declarations.workspace.diagnostics
            .error(layout.array.location, fmt::format("'{}' already has a layout", layout.array.text))
            .note(first->second->array.location, "it is here");
    }
    for (const ast::Layout& layout : program.replacement_layouts) chosen[layout.array.text] = &layout;
    for (const auto& [name, layout] : chosen)
        request_layout(*layout, find_array(layout->array, declarations), declarations);
}

}  // namespace layc::frontend
