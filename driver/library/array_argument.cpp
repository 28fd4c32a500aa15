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
    : values_(module, parameter),
      is_mut_(parameter.is_mut),
      is_output_(is_output),
      is_staged_(needs_staging(module, *parameter.array_type, backend)),
      kept_(std::move(kept)),
      source_(std::move(source)),
      array_(empty_array(module, parameter.field.name, *parameter.array_type, backend)) {
    if (is_output_) kept_.assign(kept_.size(), true);
    const bool is_file = std::holds_alternative<DataFile>(source_);
    if (std::holds_alternative<Extents>(source_) ||
        (is_file && has_user_order(module.array_types[*parameter.array_type])))
        create_function_ = add_creation(module, parameter);
    if (is_staged_ && is_file) values_.prepare_to_read(module, parameter, kept_);
    if (is_staged_ && is_output_) values_.prepare_to_write(module, parameter);
}

void ArrayArgument::fill(const Runner& runner, const Listener& listener) {
    if (auto* extents = std::get_if<Extents>(&source_)) {
        runner.call(create_function_, {&array_.descriptor(), extents->values.data()});
    } else if (const auto* file = std::get_if<DataFile>(&source_)) {
        if (!is_staged_) return values_.columns().read(*file, array_, kept_, listener);
        const auto place = [&](formats::Extents given) {
            create_function_.empty() ? array_.allocate(given)
                                     : runner.call(create_function_, {&array_.descriptor(), given.data()});
            return Window{&array_.descriptor(), given};
        };
        values_.read(runner, place,
                     [&](const formats::Receiver& receiver) { values_.columns().read(*file, receiver, listener); });
    }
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
    if (is_staged_) return values_.view(runner, {&array_.descriptor(), array_.extents()});
    const std::vector<void*> starts = values_.columns().pointers(array_);
    return {values_.columns().schema(), array_.extents(), {starts.begin(), starts.end()}};
}

}  // namespace layc::driver
