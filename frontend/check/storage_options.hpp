// `as ...` and `bits(N)` in a layout: what they mean, and which leaves can have them.
#pragma once

#include "frontend/check/declarations.hpp"
#include "frontend/check/number.hpp"

namespace layc::frontend {

inline bool is_enum(const ir::Leaf& leaf) { return leaf.named_type && leaf.limits; }
inline bool is_extern(const ir::Leaf& leaf) { return leaf.named_type && !leaf.limits; }

struct StorageOption {
    enum class Kind { Integer, Offset, Float, Codec, Enum };

    Kind kind = Kind::Integer;
    /// Without its offset, whose bits depend on the leaf's type.
    ir::Encoding encoding;
    Exact offset = 0;
    /// A codec's first function.
    const typed::Function* encode = nullptr;
    /// As in `as u4` and `as fixed`.
    std::string text;
    Location location;

    bool applies_to(const ir::Leaf& leaf) const;
    /// Whether some leaf could take both.
    bool overlaps(const StorageOption& other) const;
};

/// The `fn` that an option's argument names, or null after an error. `usage` is the message if it names something else,
/// and `owner` is what the function is for.
const typed::Function* layout_function(const ast::Expression& written, const std::string& usage, std::string_view owner,
                                       Declarations& declarations);
/// Whether the word would be storage after `as`.
bool names_storage(std::string_view word);
/// Nothing after an error. A codec's functions become fragments of the module.
std::optional<StorageOption> read_storage(const ast::LayoutOption& option, Declarations& declarations);
/// For a leaf that the option applies to, or for one slot of it. Reports a default that does not fit.
ir::Encoding encoding_for(const StorageOption& option, const ir::Leaf& leaf, std::optional<std::int64_t> slot,
                          const std::string& name, Declarations& declarations);
/// For an option that applies to none of the leaves that it was given.
void report_unused(const StorageOption& option, bool has_enum, Diagnostics& diagnostics);

}  // namespace layc::frontend
