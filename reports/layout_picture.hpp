// A layout drawn byte by byte: the start of each block of memory, one cache line to a row.
#pragma once

#include "reports/profile_summary.hpp"

namespace layc::reports {

struct LayoutPanel {
    std::string title;
    /// Index into the module's array types.
    int type = 0;
    ir::Layout layout;
    /// If its order is to be drawn too, those of an array of the `sample_extents`.
    std::vector<std::int64_t> positions;
};

/// An `<svg>` element, which can stand in a page or be a file. Each field has a colour of its own, unless the summary
/// has counts for its array: then the colour says how often it is accessed.
std::string draw_layouts(const ir::Module& module, const std::vector<LayoutPanel>& panels, std::int64_t cache_line,
                         const ProfileSummary& summary = {});

}  // namespace layc::reports
