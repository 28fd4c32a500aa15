// The half of lay::read and lay::write that does not depend on the array's type.
#include <lay/files.hpp>

#include <bit>
#include <vector>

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

/// A few elements as columns, between the file and the plain value.
class Batch {
public:
    Batch(const formats::Schema& schema, const std::vector<void*>& scalars) : scalars_(scalars) {
        for (const formats::Column& column : schema.columns) sizes_.push_back(byte_size(column.scalar));
    }

    std::vector<void*> resize(std::int64_t capacity) {
        columns_.resize(sizes_.size());
        std::vector<void*> starts;
        for (std::size_t index = 0; index < sizes_.size(); ++index) {
            columns_[index].resize(capacity * sizes_[index]);
            starts.push_back(columns_[index].data());
        }
        return starts;
    }

    void to_value(std::int64_t row) const {
        for (std::size_t index = 0; index < sizes_.size(); ++index)
            std::memcpy(scalars_[index], &columns_[index][row * sizes_[index]], sizes_[index]);
    }

    void from_value(std::int64_t row) {
        for (std::size_t index = 0; index < sizes_.size(); ++index)
            std::memcpy(&columns_[index][row * sizes_[index]], scalars_[index], sizes_[index]);
    }

private:
    const std::vector<void*>& scalars_;
    std::vector<std::size_t> sizes_;
    std::vector<std::vector<char>> columns_;
};

}  // namespace

struct Columns::State {
    formats::Schema schema;
    std::vector<std::string> paths{""};
    /// Where the plain value has each column's scalar.
    std::vector<void*> scalars;
};

Columns::Columns(const char* array_name, int rank)
    : state_(new State{.schema = {.rank = rank, .name = array_name, .has_column_option = false}}) {}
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
    formats::Column& added = state_->schema.columns.emplace_back();
    added.path = state_->paths.back();
    added.scalar = scalar_of(column);
    if (column.low != nullptr) added.limits = {bits_of(column, column.low), bits_of(column, column.high)};
    if (column.has_default) added.default_value = bits_of(column, column.scalar);
    added.cases.assign(column.cases, column.cases + column.case_count);
    state_->scalars.push_back(column.scalar);
}

void Columns::read(const char* path, Callback<const std::int64_t*> start, Callback<std::int64_t> store) const {
    Batch batch(state_->schema, state_->scalars);
    formats::Batches batches;
    const auto begin = [&](const formats::Batches& planned) {
        batches = planned;
        try {
            start(batches.extents.data());
        } catch (const Error& error) {
            throw formats::Error(path, formats::problem_in(error.what()));
        }
        return batch.resize(batches.capacity);
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        for (std::int64_t row = 0; row < count; ++row) {
            batch.to_value(row);
            try {
                store(batches.position(first + row));
            } catch (const Error& error) {
                throw formats::Refusal{first + row, formats::problem_in(error.what())};
            }
        }
    };
    with_host_errors([&] { formats::read(path, state_->schema, formats::Receiver{begin, take}); });
}

void Columns::write(const char* path, const std::int64_t* extents, Callback<std::int64_t> load) const {
    Batch batch(state_->schema, state_->scalars);
    const auto fetch = [&](std::int64_t first, std::int64_t count) {
        const std::vector<void*> starts = batch.resize(count);
        for (std::int64_t row = 0; row < count; ++row) {
            load(first + row);
            batch.from_value(row);
        }
        return std::vector<const void*>(starts.begin(), starts.end());
    };
    with_host_errors(
        [&] { formats::write(path, {state_->schema, {extents, extents + state_->schema.rank}, {}, fetch}); });
}

}  // namespace lay::detail
