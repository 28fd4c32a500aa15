#include "frontend/check/order_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontend/check/checker.hpp"
#include "frontend/check/storage_options.hpp"
#include "frontend/emit/emit.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

using ir::Order;

class OrderReader {
public:
    OrderReader(const ir::ArrayType& array, Declarations& declarations) : array_(array), declarations_(declarations) {}

    std::optional<Order> read(std::vector<const ast::LayoutOption*> words) {
        if (array_.rank < 2) {
            refuse(*words[0], fmt::format("an order needs rank 2 or more, but '{}' has rank 1", array_.name));
            return std::nullopt;
        }
        // `pad`, `fold`, and `diagonal` after `tiled`, refine what another word says.
        for (const std::string_view late : {"diagonal", "fold", "pad"})
            std::ranges::stable_partition(words, [&](const auto* word) { return word->name.text != late; });
        for (const ast::LayoutOption* word : words) {
            if (!read_word(*word)) return std::nullopt;
        }
        return order_;
    }

private:
    bool refuse(const ast::LayoutOption& word, const std::string& message) {
        declarations_.workspace.diagnostics.error(word.name.location, message);
        return false;
    }

    bool has_no_arguments(const ast::LayoutOption& word) {
        return word.arguments.empty() || refuse(word, fmt::format("'{}' takes no arguments", word.name.text));
    }

    bool read_word(const ast::LayoutOption& word) {
        if (word.name.text == "pad") return read_pad(word);
        if (word.name.text == "fold") return read_fold(word);
        return order_ ? refine(word) : start(word);
    }

    bool start(const ast::LayoutOption& word) {
        const std::string& name = word.name.text;
        if (name == "dims") return read_dims(word);
        if (name == "tiled") return read_tile(word);
        if (name == "bricks") return read_bricks(word);
        if (name == "order") return read_functions(word);
        order_ = name == "column_major" ? Order::column_major(array_.rank)
                 : name == "diagonal"   ? Order{Order::Kind::Diagonal}
                 : name == "morton"     ? Order{Order::Kind::Morton}
                                        : Order{};
        return has_no_arguments(word);
    }

    bool refine(const ast::LayoutOption& word) {
        if (word.name.text != "diagonal" || order_->kind != Order::Kind::Tiled || order_->has_diagonal_tiles) {
            return refuse(word, fmt::format("a layout has one order, but this has both '{}' and '{}'",
                                            to_string(*order_), word.name.text));
        }
        order_->has_diagonal_tiles = true;
        return has_no_arguments(word);
    }

    bool read_pad(const ast::LayoutOption& word) {
        if (!order_ || !order_->is_strided())
            return refuse(word, "'pad' goes with 'row_major', 'column_major' or 'dims', as in 'row_major pad(8)'");
        if (order_->pad) return refuse(word, "there is a 'pad' already");
        if (word.arguments.size() != 1) return refuse(word, "'pad' takes one count of elements, as in 'pad(8)'");
        order_->pad = Checker(declarations_).integer_in(word.arguments[0], 0, limits::line_padding, "the padding");
        return order_->pad.has_value();
    }

    /// Empty after an error.
    std::vector<std::int64_t> one_for_each_axis(const ast::LayoutOption& word, std::int64_t low, std::int64_t high,
                                                const std::string& what) {
        if (std::ssize(word.arguments) != array_.rank) {
            refuse(word, fmt::format("'{}' has rank {}, so '{}' takes that many numbers, but it has {}", array_.name,
                                     array_.rank, word.name.text, word.arguments.size()));
            return {};
        }
        std::vector<std::int64_t> numbers;
        for (const ast::Expression& argument : word.arguments) {
            if (const auto number = Checker(declarations_).integer_in(argument, low, high, what))
                numbers.push_back(*number);
        }
        if (numbers.size() < word.arguments.size()) numbers.clear();
        return numbers;
    }

    bool read_dims(const ast::LayoutOption& word) {
        const std::vector<std::int64_t> axes = one_for_each_axis(word, 0, array_.rank - 1, "an axis");
        for (const std::int64_t axis : axes) {
            if (std::ranges::count(axes, axis) > 1)
                return refuse(word, fmt::format("'dims' names each axis once, but this repeats axis {}", axis));
        }
        order_ = Order::dims({axes.begin(), axes.end()});
        return !axes.empty();
    }

    bool read_tile(const ast::LayoutOption& word) {
        order_ = Order::tiled(one_for_each_axis(word, 1, limits::tile_extent, "a tile's extent"));
        return !order_->tile.empty();
    }

    bool read_bricks(const ast::LayoutOption& word) {
        order_ = Order::bricks(one_for_each_axis(word, 1, limits::brick_extent, "a brick's extent"));
        if (const std::int64_t elements = ir::product(order_->tile); elements > limits::brick_elements) {
            return refuse(word, fmt::format("a brick has at most {} elements, but this has {}", limits::brick_elements,
                                            elements));
        }
        return !order_->tile.empty();
    }

    bool read_fold(const ast::LayoutOption& word) {
        if (!order_ || !order_->is_bricked())
            return refuse(word, "'fold' goes with 'bricks', as in 'bricks(8, 8) fold(2, 4)'");
        if (std::exchange(has_fold_, true)) return refuse(word, "there is a 'fold' already");
        const std::vector<std::int64_t> fold = one_for_each_axis(word, 1, limits::brick_extent, "a fold's extent");
        for (std::size_t axis = 0; axis < fold.size(); ++axis) {
            if (order_->tile[axis] % fold[axis] == 0) continue;
            return refuse(word, fmt::format("a fold must divide its brick, but on axis {}, {} does not divide {}", axis,
                                            fold[axis], order_->tile[axis]));
        }
        order_->fold = fold;
        return !fold.empty();
    }

    bool read_functions(const ast::LayoutOption& word) {
        const std::string usage = "'order' takes the names of two 'fn's, as in 'order(position, size)'";
        if (word.arguments.size() != 2) return refuse(word, usage);
        const auto function_at = [&](std::size_t index, int parameters, std::string_view meaning) {
            const ast::Expression& written = word.arguments[index];
            const typed::Function* function = layout_function(written, usage, "an order", declarations_);
            if (function == nullptr || is_over_integers(*function, parameters)) return function;
            declarations_.workspace.diagnostics
                .error(written.location, fmt::format("'{}' must take {} integers, {}, and return an integer",
                                                     function->name, parameters, meaning))
                .note(function->location, "it is declared here");
            return static_cast<const typed::Function*>(nullptr);
        };
        const typed::Function* index = function_at(0, 2 * array_.rank, "the indices and then the extents");
        const typed::Function* size = function_at(1, array_.rank, "the extents");
        if (index == nullptr || size == nullptr) return false;
        for (const typed::Function* function : {index, size})
            emit_fragment(*function, declarations_.module, declarations_.workspace);
        order_ = {.kind = Order::Kind::User, .index_function = index->name, .size_function = size->name};
        return true;
    }

    static bool is_over_integers(const typed::Function& function, std::size_t parameters) {
        const auto is_number = [](const typed::Type& type) { return type.is_scalar() && is_integer(type.data.scalar); };
        return function.parameter_count == parameters && is_number(function.result) &&
               std::ranges::all_of(std::span(function.variables).first(parameters), [&](const typed::Variable& each) {
                   return is_number(each.type) && !each.is_mutable;
               });
    }

    const ir::ArrayType& array_;
    Declarations& declarations_;
    std::optional<Order> order_;
    bool has_fold_ = false;
};

}  // namespace

std::optional<ir::Order> read_order(const std::vector<const ast::LayoutOption*>& words, const ir::ArrayType& array,
                                    Declarations& declarations) {
    return OrderReader(array, declarations).read(words);
}

}  // namespace layc::frontend
