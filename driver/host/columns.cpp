// The half of lay::read and lay::write that does not depend on the array's type.
#include <lay/files.hpp>

#include <bit>
#include <memory>

#include "formats/formats.hpp"

namespace lay::detail {
namespace {

namespace formats = layc::formats;

formats::Scalar scalar_of(const Columns::Description& column) {
    using enum formats::Scalar;
    constexpr formats::Scalar signed_types[] = {I8, I16, I32, I64};
    constexpr formats::Scalar unsigned_types[] = {U8, U16, U32, U64};
    switch (column.kind) {
        case Columns::Kind::Signed: return signed_types[std::countr_zero(column.size)];
        case Columns::Kind::Unsigned: return unsigned_types[std::countr_zero(column.size)];
        case Columns::Kind::Float: return column.size == 4 ? F32 : F64;
        case Columns::Kind::Bool: break;
    }
    return Bool;
}

formats::Bits bits_of(const Columns::Description& column, const void* value) {
    formats::Bits bits = 0;
    std::memcpy(&bits, value, column.size);
    const formats::Bits sign = column.kind == Columns::Kind::Signed ? formats::Bits{1} << (8 * column.size - 1) : 0;
    return (bits ^ sign) - sign;
}

template <class Work>
void with_host_errors(Work work) {
    try {
        work();
    } catch (const formats::Error& error) {
        std::string format;
        for (const char character : std::string_view(error.what())) format.append(character == '%' ? 2 : 1, character);
        throw Error{Message{format.c_str(), {}}};
    } catch (const std::bad_alloc&) {
        check_memory(false);
    }
}

}  // namespace

struct Columns::State {
    formats::ArrayView view;
    std::vector<std::string> paths{""};
    std::vector<std::unique_ptr<std::byte[]>> buffers;
    std::vector<void*> memory;

    const std::vector<void*>& allocate(const formats::Extents& extents) {
        view.extents = extents;
        std::size_t count = 1;
        for (const std::int64_t extent : extents) count *= static_cast<std::size_t>(extent);
        for (const formats::Column& column : view.schema.columns) {
            buffers.push_back(std::make_unique_for_overwrite<std::byte[]>(count * byte_size(column.scalar)));
            view.columns.push_back(memory.emplace_back(buffers.back().get()));
        }
        return memory;
    }
};

Columns::Columns(const char* array_name, int rank)
    : state_(new State{.view = {.schema = {.rank = rank, .name = array_name, .has_column_option = false}}}) {}
Columns::~Columns() { delete state_; }

void Columns::enter(const char* field) {
    const std::string& outer = state_->paths.back();
    state_->paths.push_back(outer.empty() ? field : outer + "." + field);
}

void Columns::enter(std::size_t index) {
    state_->paths.push_back(state_->paths.back() + "[" + std::to_string(index) + "]");
}
void Columns::leave() { state_->paths.pop_back(); }

void Columns::add(const Description& column) {
    formats::Column& added = state_->view.schema.columns.emplace_back();
    added.path = state_->paths.back();
    added.scalar = scalar_of(column);
    if (column.low != nullptr) added.limits = {bits_of(column, column.low), bits_of(column, column.high)};
    if (column.default_value != nullptr) added.default_value = bits_of(column, column.default_value);
}

const std::int64_t* Columns::read(const char* path) {
    with_host_errors([&] {
        formats::read(path, state_->view.schema,
                      [&](const formats::Extents& extents) { return state_->allocate(extents); });
    });
    return state_->view.extents.data();
}

void Columns::allocate(const std::int64_t* extents) {
    with_host_errors([&] { state_->allocate({extents, extents + state_->view.schema.rank}); });
}

void Columns::write(const char* path) const {
    with_host_errors([&] { formats::write(path, state_->view); });
}

void* const* Columns::memory() const { return state_->memory.data(); }

}  // namespace lay::detail
