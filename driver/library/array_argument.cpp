#include "driver/library/array_argument.hpp"

#include <algorithm>

#include "driver/library/errors.hpp"
#include "driver/library/transfers.hpp"

namespace layc::driver {
namespace {

bool has_user_order(const ir::ArrayType& type) { return type.layout.order().kind == ir::Order::Kind::User; }

bool needs_staging(const ir::Module& module, int array_type, Backend backend) {
    const ir::ArrayType& type = module.array_types[array_type];
    if (has_user_order(type) || ir::has_lists(type.leaves)) return true;
    // A reader checks declared ranges, but not what `within` allows.
    if (std::ranges::any_of(type.leaves, [](const ir::Leaf& leaf) { return leaf.tolerance.has_value(); })) return true;
    return follows_layouts(backend) ? !lies_as_columns(module, array_type) : !type.layout.is_plain();
}

}  // namespace

HostArray empty_array(const ir::Module& module, const std::string& name, int array_type, Backend backend) {
    const ir::ArrayType& type = module.array_types[array_type];
    if (follows_layouts(backend)) return {name, type.rank, type.layout};
    ir::Layout columns = ir::lay_out_columns(type.layout.stored);
    for (const ir::Layout& arena : type.layout.arenas) columns.arenas.push_back(ir::lay_out_columns(arena.stored));
    return {name, type.rank, columns};
}

ArrayArgument::ArrayArgument(ir::Module& module, const ir::Kernel& kernel, std::size_t position, ArraySource source,
                             Backend backend, bool is_output)
    : ArrayArgument(module, kernel.parameters[position], leaves_read(module, kernel, position), std::move(source),
                    backend, is_output) {}

ArrayArgument::ArrayArgument(ir::Module& module, const ir::Kernel::Parameter& parameter, std::vector<bool> kept,
                             ArraySource source, Backend backend, bool is_output)
    : columns_(module, parameter),
      is_mut_(parameter.is_mut),
      is_output_(is_output),
      is_staged_(needs_staging(module, *parameter.array_type, backend)),
      kept_(std::move(kept)),
      source_(std::move(source)),
      batch_(parameter.field.name, 1, columns_layout(module.array_types[*parameter.array_type])),
      lists_(parameter.field.name, columns_),
      array_(empty_array(module, parameter.field.name, *parameter.array_type, backend)) {
    if (is_output_) kept_.assign(kept_.size(), true);
    const bool is_file = std::holds_alternative<DataFile>(source_);
    if (std::holds_alternative<Extents>(source_) ||
        (is_file && has_user_order(module.array_types[*parameter.array_type])))
        create_function_ = add_creation(module, parameter);
    if (is_staged_ && is_file) import_function_ = add_import(module, parameter, kept_);
    if (is_staged_ && is_output_) export_function_ = add_export(module, parameter);
}

void ArrayArgument::fill(const Runner& runner, const Listener& listener) {
    if (auto* extents = std::get_if<Extents>(&source_)) {
        runner.call(create_function_, {&array_.descriptor(), extents->values.data()});
    } else if (const auto* file = std::get_if<DataFile>(&source_)) {
        is_staged_ ? import(*file, runner, listener) : columns_.read(*file, array_, kept_, listener);
    }
}

void ArrayArgument::import(const DataFile& file, const Runner& runner, const Listener& listener) {
    bool is_column_major = false;
    const auto start = [&](const formats::Batches& batches) {
        is_column_major = batches.is_column_major;
        std::vector<std::int64_t> extents = batches.extents;
        create_function_.empty() ? array_.allocate(extents)
                                 : runner.call(create_function_, {&array_.descriptor(), extents.data()});
        batch_.allocate({&batches.capacity, 1});
        return lists_.with_lists(columns_.pointers(batch_));
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        lists_.pack(count);
        try {
            transfer(runner, import_function_, first, count, is_column_major);
        } catch (const LocatedError& error) {
            throw formats::Refusal{reached_, formats::problem_in(error.what())};
        }
    };
    columns_.read(file, {start, take}, listener);
    batch_.release();
    lists_.release();
}

void ArrayArgument::transfer(const Runner& runner, const std::string& function, std::int64_t first, std::int64_t count,
                             bool is_column_major) {
    const std::vector<std::int64_t> extents = array_.extents();
    std::vector<std::int64_t> strides(extents.size());
    std::int64_t stride = 1;
    for (std::size_t step = 0; step < extents.size(); ++step) {
        const std::size_t axis = is_column_major ? step : extents.size() - 1 - step;
        strides[axis] = stride;
        stride *= extents[axis];
    }
    batch_.descriptor().extents[0] = count;
    runner.call(function,
                {&array_.descriptor(), &batch_.descriptor(), &first, strides.data(), &reached_, &lists_.descriptor()});
}

void ArrayArgument::save() {
    if (is_mut_) saved_.emplace(array_.copy());
}

void ArrayArgument::restore() {
    if (saved_) array_.assign(*saved_);
}

void ArrayArgument::finish() {
    saved_.reset();
    is_output_ ? array_.bring_to_host() : array_.release();
}

formats::ArrayView ArrayArgument::view(const Runner& runner) {
    const auto columns_in = [this](const HostArray& array) {
        const std::vector<void*> starts = lists_.with_lists(columns_.pointers(array));
        return std::vector<const void*>(starts.begin(), starts.end());
    };
    if (!is_staged_) return {columns_.schema(), array_.extents(), columns_in(array_)};
    const auto fetch = [this, &runner, columns_in](std::int64_t first, std::int64_t count) {
        if (count > batch_.descriptor().capacity) batch_.allocate({&count, 1});
        transfer(runner, export_function_, first, count);
        lists_.unpack(count);
        return columns_in(batch_);
    };
    return {columns_.schema(), array_.extents(), {}, fetch};
}

}  // namespace layc::driver
