#include "driver/repl/array_access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/library/errors.hpp"
#include "driver/library/loaded_file.hpp"
#include "driver/repl/interrupts.hpp"
#include "formats/scalars.hpp"

namespace layc::driver::repl {
namespace {

/// Its kernel takes the array and does nothing.
Program program_for(const Compiler& compiler, const Declared& array) {
    frontend::ast::Statement nothing{.kind = frontend::ast::Statement::Kind::Nested, .location = array.name.location};
    nothing.blocks.emplace_back();
    Program program = compiler.statement({array.for_front_end(true)}, std::move(nothing));
    compiler.lay_out(program);
    return program;
}

HostArray filled(const Compiler& compiler, Program& program, const ArraySource& source) {
    const ir::Kernel kernel = program.module().kernels.front();
    ArrayArgument argument(program.module(), kernel, 0, source, compiler.backend, true);
    argument.fill(compiler.load(program), program.listener());
    return std::move(argument.array());
}

void require_places(const formats::Schema& from, const formats::Schema& to) {
    if (from.rank != to.rank) throw Error("its rank would change");
    for (const formats::Column& column : from.columns) {
        const std::string what = column.path.empty() ? "its elements" : fmt::format("its field '{}'", column.path);
        const auto found = std::ranges::find(to.columns, column.path, &formats::Column::path);
        if (found == to.columns.end()) throw Error(fmt::format("there would be no place for {}", what));
        if (found->scalar != column.scalar || found->is_list != column.is_list ||
            !keeps_cases(column.cases, found->cases))
            throw Error(fmt::format("the type of {} would change", what));
    }
    for (const formats::ListField& list : to.lists) {
        const auto old = std::ranges::find(from.lists, list.path, &formats::ListField::path);
        if (old != from.lists.end() && old->column_count != list.column_count)
            throw Error(fmt::format("the items of its list '{}' would change", list.path));
    }
}

}  // namespace

void with_view(const Compiler& compiler, const Variable& array,
               const std::function<void(const formats::ArrayView&)>& use) {
    Program program = program_for(compiler, array);
    const ir::Kernel kernel = program.module().kernels.front();
    ArrayArgument argument(program.module(), kernel, 0, EmptyArray{}, compiler.backend, true);
    const Runner runner = compiler.load(program);
    argument.array() = array.array()->alias();
    formats::ArrayView view = argument.view(runner);
    if (view.fetch) {
        view.fetch = [fetch = view.fetch](std::int64_t first, std::int64_t count) {
            stop_if_interrupted();
            return fetch(first, count);
        };
    }
    use(view);
}

HostArray read_array(const Compiler& compiler, const Declared& declared, const std::string& path,
                     const std::vector<Assignment>& columns) {
    Program program = program_for(compiler, declared);
    // The binding would take a name such as `100` for extents.
    std::vector<Argument> arguments =
        bind_arguments(program.module(), program.module().kernels.front(), {{declared.name.text, "a file"}}, columns);
    DataFile file = std::get<DataFile>(std::get<ArraySource>(arguments.front()));
    file.path = path;
    return filled(compiler, program, file);
}

HostArray copy_by_names(const Compiler& compiler, const Declared& declared, const formats::ArrayView& view) {
    Program program = program_for(compiler, declared);
    const formats::Schema schema =
        FileColumns(program.module(), program.module().kernels.front().parameters.front()).schema();
    require_places(view.schema, schema);
    const DataFile file{declared.name.text, {}, std::make_shared<LoadedFile>(false)};
    file.loaded->hold(file.path, schema, view);
    return filled(compiler, program, file);
}

Rows::Rows(const formats::ArrayView& view, std::int64_t first, std::int64_t count)
    : schema_(view.schema),
      columns_(view.fetch ? view.fetch(first, count) : view.columns),
      offset_(view.fetch ? 0 : first) {}

formats::Bits Rows::value(std::size_t column, std::int64_t row) const {
    return formats::load(columns_[column], offset_ + row, schema_.columns[column].scalar);
}

std::span<const formats::Bits> Rows::items(std::size_t column, std::int64_t row) const {
    return (*static_cast<const formats::Lists*>(columns_[column]))[offset_ + row];
}

bool keeps_cases(const std::vector<std::string>& old, const std::vector<std::string>& now) {
    return old.empty() == now.empty() && std::ranges::mismatch(old, now).in1 == old.end();
}

}  // namespace layc::driver::repl
