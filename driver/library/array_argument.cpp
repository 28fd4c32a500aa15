#include "driver/library/array_argument.hpp"

#include "driver/library/transfers.hpp"

namespace layc::driver {
namespace {

HostArray empty_array(const ir::Module& module, const std::string& name, int array_type, Backend backend) {
    const ir::ArrayType& type = module.array_types[array_type];
    return {name, type.rank, follows_layouts(backend) ? type.layout : ir::lay_out_columns(type.layout.stored)};
}

bool needs_staging(const ir::Module& module, int array_type, Backend backend) {
    return follows_layouts(backend) ? !lies_as_columns(module, array_type)
                                    : !module.array_types[array_type].layout.is_plain();
}

}  // namespace

ArrayArgument::ArrayArgument(ir::Module& module, const ir::Kernel::Parameter& parameter, ArraySource source,
                             Backend backend, bool is_output)
    : columns_(module, parameter),
      is_mut_(parameter.is_mut),
      is_output_(is_output),
      is_staged_(needs_staging(module, *parameter.array_type, backend)),
      source_(std::move(source)),
      staging_(empty_array(module, parameter.field.name, staging_type(module, *parameter.array_type), backend)),
      array_(empty_array(module, parameter.field.name, *parameter.array_type, backend)) {
    if (std::holds_alternative<Extents>(source_)) fill_function_ = add_creation(module, parameter);
    if (is_staged_ && std::holds_alternative<DataFile>(source_)) fill_function_ = add_import(module, parameter);
    if (is_staged_ && is_output_) export_function_ = add_export(module, parameter);
}

void ArrayArgument::fill(const Runner& runner, const Listener& listener) {
    if (auto* extents = std::get_if<Extents>(&source_)) {
        runner.call(fill_function_, {&array_.descriptor(), extents->values.data()});
    } else if (const auto* file = std::get_if<DataFile>(&source_)) {
        columns_.read(*file, is_staged_ ? staging_ : array_, listener);
        if (is_staged_) runner.call(fill_function_, {&staging_.descriptor(), &array_.descriptor()});
        staging_.release();
    }
}

void ArrayArgument::save() {
    if (is_mut_) saved_.emplace(array_.copy());
}

void ArrayArgument::restore() {
    if (saved_) array_.assign(*saved_);
}

void ArrayArgument::finish(const Runner& runner) {
    saved_.reset();
    if (is_staged_ && is_output_) runner.call(export_function_, {&array_.descriptor(), &staging_.descriptor()});
    if (is_staged_ || !is_output_) array_.release();
}

}  // namespace layc::driver
