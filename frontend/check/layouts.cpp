#include "frontend/check/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

using Arrangement = ir::Arrangement::Kind;

struct OptionInfo {
    enum class Kind { Automatic, Arrangement, Modifier, Order, Unsupported };

    std::string_view name;
    Kind kind = Kind::Unsupported;
    Arrangement arrangement = Arrangement::Aos;
};

using OptionKind = OptionInfo::Kind;

constexpr OptionInfo known_options[] = {
    {"auto", OptionKind::Automatic},
    {"aos", OptionKind::Arrangement, Arrangement::Aos},
    {"soa", OptionKind::Arrangement, Arrangement::Soa},
    {"aosoa", OptionKind::Arrangement, Arrangement::Aosoa},
    {"packed", OptionKind::Modifier, Arrangement::AosPacked},
    {"sorted", OptionKind::Modifier, Arrangement::AosSorted},
    {"row_major", OptionKind::Order},
    // clang-format off
    {"column_major"}, {"dims"}, {"pad"}, {"tiled"}, {"diagonal"}, {"morton"}, {"bricks"}, {"fold"}, {"order"},
    {"sliced"}, {"split"}, {"whole"}, {"inline"}, {"streaming"},
    // clang-format on
};

/// Reads the options of one layout.
class OptionReader {
public:
    /// The array type is null if it has an error.
    OptionReader(Declarations& declarations, ir::ArrayType* array)
        : declarations_(declarations), diagnostics_(declarations.workspace.diagnostics), array_(array) {}

    void read(const ast::Layout& layout) {
        if (layout.options.empty() && !layout.braces) {
            diagnostics_.error(layout.array.location, "this layout is empty")
                .help("name an arrangement, such as 'soa', or write 'auto'");
        }
        for (const ast::LayoutOption& option : layout.options) {
            if (!read(option)) return;
            previous_ = option.name.text;
        }
        if (layout.braces) diagnostics_.error(*layout.braces, "braces in a layout are not supported yet");
        if (array_ != nullptr) array_->request = arrangement_ ? ir::LayoutPlan{{*arrangement_}, {}} : ir::LayoutPlan{};
    }

private:
    bool refuse(const ast::LayoutOption& option, const std::string& message) {
        diagnostics_.error(option.name.location, message);
        return false;
    }

    bool read(const ast::LayoutOption& option) {
        const std::string& name = option.name.text;
        if (option.is_storage) return refuse(option, fmt::format("storage such as 'as {}' is not supported yet", name));
        const auto* info = std::ranges::find(known_options, name, &OptionInfo::name);
        if (info == std::end(known_options)) return report_unknown(option.name);
        if (info->kind == OptionKind::Unsupported) {
            return refuse(option, fmt::format("the layout option '{}' is not supported yet", name));
        }
        if (info->arrangement != Arrangement::Aosoa && !option.arguments.empty()) {
            return refuse(option, fmt::format("'{}' takes no arguments", name));
        }
        if (info->kind == OptionKind::Order && array_ != nullptr && array_->rank < 2) {
            return refuse(option, fmt::format("an order needs rank 2 or more, but '{}' has rank 1", array_->name));
        }
        if (info->kind == OptionKind::Automatic || info->kind == OptionKind::Order) return true;
        if (info->kind == OptionKind::Modifier && previous_ != "aos") {
            return refuse(option, fmt::format("'{0}' comes straight after 'aos', as in 'aos {0}'", name));
        }
        if (info->kind == OptionKind::Arrangement && arrangement_) {
            return refuse(option, fmt::format("a layout has one arrangement, but this has both '{}' and '{}'",
                                              to_string(*arrangement_), name));
        }
        arrangement_ = {info->arrangement};
        return info->arrangement != Arrangement::Aosoa || read_block_length(option);
    }

    bool read_block_length(const ast::LayoutOption& option) {
        if (option.arguments.size() != 1) return refuse(option, "'aosoa' takes one block length, as in 'aosoa(16)'");
        const auto length =
            Checker(declarations_).integer_in(option.arguments[0], 1, limits::block_length, "a block length");
        if (length) arrangement_->block_length = *length;
        return length.has_value();
    }

    bool report_unknown(const ast::Name& name) {
        const auto candidates = [] {
            std::vector<std::string> names;
            for (const OptionInfo& option : known_options) names.emplace_back(option.name);
            return names;
        };
        declarations_.report_unknown(name, fmt::format("unknown layout option '{}'", name.text), candidates)
            .help("the arrangements are aos, aos packed, aos sorted, soa and aosoa(N)");
        return false;
    }

    Declarations& declarations_;
    Diagnostics& diagnostics_;
    ir::ArrayType* array_;
    std::optional<ir::Arrangement> arrangement_;
    std::string previous_;
};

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
    for (const auto& [name, layout] : chosen) {
        OptionReader(declarations, find_array(layout->array, declarations)).read(*layout);
    }
}

}  // namespace layc::frontend
