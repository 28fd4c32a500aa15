#include "backends/interp/order_positions.hpp"

#include "backends/interp/interpreter.hpp"
#include "ir/array_operations.hpp"
#include "ir/positions.hpp"

namespace layc::interp {

std::optional<std::vector<std::int64_t>> order_positions(const ir::Module& module, const ir::Layout& layout,
                                                         const std::vector<std::int64_t>& extents) {
    const std::vector<ir::Bits> table = format_table(layout);
    const std::vector<std::int64_t> format(table.begin(), table.end());
    // The size of a user's order moves no element.
    std::vector<std::int64_t> numbers = extents;
    numbers.push_back(0);
    lay::detail::Geometry chosen;
    if (!measure(chosen, lay::detail::Order(format.data()), numbers.data(), std::ssize(extents))) return std::nullopt;

    ir::Module program{.files = module.files, .fragments = module.fragments};
    ir::Function& function = program.functions.emplace_back();
    function.name = "positions";
    function.parameters = {
        function.new_storage({.kind = ir::Storage::Kind::Result, .type = ir::Scalar::I64, .extents = extents})};
    ir::Builder builder(program, function);
    ir::Geometry geometry{.side = builder.index(chosen.side)};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        geometry.extents.push_back(builder.index(extents[axis]));
        geometry.strides.push_back(builder.index(chosen.strides[axis]));
    }
    for_each_index(builder, geometry.extents, false, [&](const ir::Values& indices) {
        builder.store(function.parameters[0], 0, indices, position_of(builder, layout.order(), geometry, indices));
    });
    builder.yield();

    std::vector<std::int64_t> positions(ir::product(extents));
    void* arguments[] = {positions.data()};
    lay::Context context;
    if (!load(std::move(program))->call("positions", context, arguments)) return std::nullopt;
    return positions;
}

}  // namespace layc::interp
