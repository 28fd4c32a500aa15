#include "frontend/check/layout_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/check/order_options.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

using ArrangementKind = ir::Arrangement::Kind;

struct OptionInfo {
    enum class Kind { Automatic, Arrangement, Modifier, Order, Sliced, Streaming, Inferred, Bits, Slots, Inline };

    std::string_view name;
    Kind kind = Kind::Automatic;
    ArrangementKind arrangement = ArrangementKind::Aos;
};

using OptionKind = OptionInfo::Kind;

constexpr OptionInfo known_options[] = {
    {"auto", OptionKind::Automatic},
    {"aos", OptionKind::Arrangement, ArrangementKind::Aos},
    {"soa", OptionKind::Arrangement, ArrangementKind::Soa},
    {"aosoa", OptionKind::Arrangement, ArrangementKind::Aosoa},
    {"packed", OptionKind::Modifier, ArrangementKind::AosPacked},
    {"sorted", OptionKind::Modifier, ArrangementKind::AosSorted},
    {"row_major", OptionKind::Order},
    {"column_major", OptionKind::Order},
    {"dims", OptionKind::Order},
    {"pad", OptionKind::Order},
    {"tiled", OptionKind::Order},
    {"diagonal", OptionKind::Order},
    {"morton", OptionKind::Order},
    {"bricks", OptionKind::Order},
    {"fold", OptionKind::Order},
    {"order", OptionKind::Order},
    {"sliced", OptionKind::Sliced},
    {"streaming", OptionKind::Streaming},
    {"inferred", OptionKind::Inferred},
    {"bits", OptionKind::Bits},
    {"split", OptionKind::Slots},
    {"whole", OptionKind::Slots},
    {"inline", OptionKind::Inline},
};

class OptionReader {
public:
    OptionReader(Declarations& declarations, const ir::ArrayType* array, bool is_in_braces)
        : declarations_(declarations), array_(array), is_in_braces_(is_in_braces) {}

    LayoutOptions read(const std::vector<ast::LayoutOption>& written) {
        for (const ast::LayoutOption& option : written) {
            result_.is_valid &= read(option);
            previous_ = option.name.text;
        }
        if (array_ != nullptr && !order_words_.empty()) {
            result_.order = read_order(order_words_, *array_, declarations_);
            result_.is_valid &= result_.order.has_value();
        }
        return std::move(result_);
    }

private:
    bool refuse(const ast::LayoutOption& option, const std::string& message) {
        declarations_.workspace.diagnostics.error(option.name.location, message);
        return false;
    }

    bool read(const ast::LayoutOption& option) {
        const std::string& name = option.name.text;
        if (option.is_storage) return add_storage(option);
        const auto* info = std::ranges::find(known_options, name, &OptionInfo::name);
        if (info == std::end(known_options)) return report_unknown(option);
        if (info->kind == OptionKind::Inline) return read_inlining(option);
        if (info->kind == OptionKind::Bits) return add_storage(option);
        if (info->kind == OptionKind::Order) return add_order_word(option);
        if (info->kind == OptionKind::Sliced) return read_slicing(option);
        if (info->arrangement != ArrangementKind::Aosoa && !option.arguments.empty())
            return refuse(option, fmt::format("'{}' takes no arguments", name));
        switch (info->kind) {
            case OptionKind::Automatic: return true;
            case OptionKind::Streaming: result_.is_streaming = true; return true;
            case OptionKind::Inferred: result_.is_inferred = true; return true;
            case OptionKind::Slots: return read_slots(option);
            default: return read_arrangement(option, *info);
        }
    }

    bool add_order_word(const ast::LayoutOption& option) {
        if (is_in_braces_) return refuse(option, "an order is for the whole array, so it comes before the braces");
        order_words_.push_back(&option);
        return true;
    }

    bool read_arrangement(const ast::LayoutOption& option, const OptionInfo& info) {
        if (info.kind == OptionKind::Modifier && previous_ != "aos") {
            return result_.is_valid &&
                   refuse(option, fmt::format("'{0}' comes straight after 'aos', as in 'aos {0}'", info.name));
        }
        if (info.kind == OptionKind::Arrangement && result_.arrangement) {
            return refuse(option,
                          fmt::format("a {} has one arrangement, but this has both '{}' and '{}'",
                                      is_in_braces_ ? "group" : "layout", to_string(*result_.arrangement), info.name));
        }
        result_.arrangement = {info.arrangement};
        if (info.arrangement != ArrangementKind::Aosoa) return true;
        if (option.arguments.size() != 1) return refuse(option, "'aosoa' takes one block length, as in 'aosoa(16)'");
        const auto length =
            Checker(declarations_).integer_in(option.arguments[0], 1, limits::block_length, "a block length");
        result_.arrangement->block_length = length.value_or(1);
        return length.has_value();
    }

    bool read_slicing(const ast::LayoutOption& option) {
        const std::string choices = "a key has 8 or 16 bits: write 'sliced(8)' or 'sliced(16)'";
        if (result_.key_bits != 0) return refuse(option, "there is a 'sliced' already");
        if (option.arguments.size() != 1) return refuse(option, choices);
        const std::optional<Exact> bits = Checker(declarations_).exact_integer(option.arguments[0], "a key's width");
        if (bits != 8 && bits != 16) return bits && refuse(option, choices);
        result_.key_bits = static_cast<int>(*bits);
        result_.sliced_at = option.name.location;
        return true;
    }

    bool read_slots(const ast::LayoutOption& option) {
        if (result_.slots) return refuse(option, "slots are either 'split' or 'whole': keep one");
        result_.slots = option.name.text == "split" ? ir::Slots::Split : ir::Slots::Whole;
        result_.slots_at = option.name.location;
        return true;
    }

    bool read_inlining(const ast::LayoutOption& option) {
        if (result_.inline_slots) return refuse(option, "there is an 'inline' already");
        if (option.arguments.size() != 1)
            return refuse(option, "'inline' takes a number of slots or 'all', as in 'inline(4)'");
        const ast::Expression& count = option.arguments[0];
        result_.inline_at = option.name.location;
        result_.inline_slots =
            count.kind == ast::Expression::Kind::Name && count.text == "all"
                ? ir::max_list_length
                : Checker(declarations_).integer_in(count, 0, limits::inline_slots, "the number of inline slots");
        return result_.inline_slots.has_value();
    }

    bool add_storage(const ast::LayoutOption& option) {
        std::optional<StorageOption> storage = read_storage(option, declarations_);
        if (!storage) return false;
        for (const StorageOption& earlier : result_.storage) {
            if (earlier.overlaps(*storage))
                return refuse(option, fmt::format("'{}' and '{}' are for the same leaves: keep one", earlier.text,
                                                  storage->text));
        }
        result_.storage.push_back(std::move(*storage));
        return true;
    }

    bool report_unknown(const ast::LayoutOption& option) {
        if (names_storage(option.name.text))
            return refuse(option, fmt::format("storage starts with 'as': write 'as {}'", option.name.text));
        const auto candidates = [] {
            std::vector<std::string> names;
            for (const OptionInfo& known : known_options) names.emplace_back(known.name);
            return names;
        };
        declarations_
            .report_unknown(option.name, fmt::format("unknown layout option '{}'", option.name.text), candidates)
            .help("the arrangements are aos, aos packed, aos sorted, soa and aosoa(N)");
        return false;
    }

    Declarations& declarations_;
    const ir::ArrayType* array_;
    bool is_in_braces_;
    LayoutOptions result_;
    std::vector<const ast::LayoutOption*> order_words_;
    std::string previous_;
};

}  // namespace

LayoutOptions read_layout_options(const std::vector<ast::LayoutOption>& written, const ir::ArrayType* array,
                                  bool is_in_braces, Declarations& declarations) {
    return OptionReader(declarations, array, is_in_braces).read(written);
}

}  // namespace layc::frontend
