#include "driver/library/staged_values.hpp"

#include "driver/library/errors.hpp"
#include "driver/library/transfers.hpp"

namespace layc::driver {

StagedValues::StagedValues(const ir::Module& module, const ir::Kernel::Parameter& parameter)
    : columns_(module, parameter),
      batch_(parameter.field.name, 1, columns_layout(module.array_types[*parameter.array_type])),
      lists_(parameter.field.name, columns_) {}

void StagedValues::prepare_to_read(ir::Module& module, const ir::Kernel::Parameter& parameter,
                                   const std::vector<bool>& kept) {
    import_function_ = add_import(module, parameter, kept);
}

void StagedValues::prepare_to_write(ir::Module& module, const ir::Kernel::Parameter& parameter) {
    export_function_ = add_export(module, parameter);
}

void StagedValues::read(const Runner& runner, const std::function<Window(const formats::Extents&)>& place,
                        const std::function<void(const formats::Receiver&)>& source) {
    bool is_column_major = false;
    Window window;
    const auto start = [&](const formats::Batches& batches) {
        is_column_major = batches.is_column_major;
        window = place(batches.extents);
        batch_.allocate({&batches.capacity, 1});
        return lists_.with_lists(columns_.pointers(batch_));
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        lists_.pack(count);
        try {
            transfer(runner, import_function_, window, first, count, is_column_major);
        } catch (const LocatedError& error) {
            throw formats::Refusal{reached_, formats::problem_in(error.what())};
        }
    };
    source({start, take});
    batch_.release();
    lists_.release();
}

formats::ArrayView StagedValues::view(const Runner& runner, const Window& window) {
    const auto fetch = [this, &runner, window](std::int64_t first, std::int64_t count) {
        if (count > batch_.descriptor().capacity) batch_.allocate({&count, 1});
        transfer(runner, export_function_, window, first, count);
        lists_.unpack(count);
        const std::vector<void*> starts = lists_.with_lists(columns_.pointers(batch_));
        return std::vector<const void*>(starts.begin(), starts.end());
    };
    return {columns_.schema(), window.extents, {}, fetch};
}

void StagedValues::transfer(const Runner& runner, const std::string& function, const Window& window, std::int64_t first,
                            std::int64_t count, bool is_column_major) {
    const std::size_t rank = window.extents.size();
    std::vector<std::array<std::int64_t, 3>> axes(rank);
    std::int64_t stride = 1;
    for (std::size_t step = 0; step < rank; ++step) {
        const std::size_t axis = is_column_major ? step : rank - 1 - step;
        axes[axis] = {stride, window.extents[axis], window.first.empty() ? 0 : window.first[axis]};
        stride *= window.extents[axis];
    }
    batch_.descriptor().extents[0] = count;
    runner.call(function, {window.array, &batch_.descriptor(), &first, axes.data(), &reached_, &lists_.descriptor()});
}

}  // namespace layc::driver
