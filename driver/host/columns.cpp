// The half of lay::read and lay::write that does not depend on the array's type.
#include <lay/files.hpp>

#include <bit>
#include <memory>
#include <vector>

#include "formats/scalars.hpp"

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

/// Where the plain value has what the columns hold.
struct Places {
    /// For each column its scalar, which for a list is in the plain item.
    std::vector<void*> scalars;
    /// One for each of the schema's lists.
    std::vector<std::unique_ptr<ListItems>> lists;
};

/// A few elements as columns, between the file and the plain value.
class Batch {
public:
    Batch(const formats::Schema& schema, const Places& places) : schema_(schema), places_(places) {}

    const std::vector<void*>& reset(std::int64_t capacity) {
        room_ = {schema_, capacity};
        return columns_ = room_.pointers();
    }

    void to_value(std::size_t row) const {
        for_each_plain_column([&](std::size_t index, formats::Scalar scalar) {
            formats::store(places_.scalars[index], 0, scalar, formats::load(columns_[index], row, scalar));
        });
        for_each_list([&](ListItems& items, std::size_t first, std::size_t end) {
            items.clear();
            for (std::size_t slot = 0; slot < lists(first)[row].size(); ++slot) {
                for (std::size_t index = first; index < end; ++index)
                    formats::store(places_.scalars[index], 0, schema_.columns[index].scalar, lists(index)[row][slot]);
                items.push();
            }
        });
    }

    /// Rows come in order.
    void from_value(std::size_t row) {
        for_each_plain_column([&](std::size_t index, formats::Scalar scalar) {
            formats::store(columns_[index], row, scalar, formats::load(places_.scalars[index], 0, scalar));
        });
        for_each_list([&](ListItems& items, std::size_t first, std::size_t end) {
            for (std::size_t slot = 0; slot < items.size(); ++slot) {
                items.load(slot);
                for (std::size_t index = first; index < end; ++index)
                    lists(index).items.push_back(
                        formats::load(places_.scalars[index], 0, schema_.columns[index].scalar));
            }
            for (std::size_t index = first; index < end; ++index) lists(index).end_list();
        });
    }

private:
    formats::Lists& lists(std::size_t column) const { return *static_cast<formats::Lists*>(columns_[column]); }

    template <class Visit>
    void for_each_plain_column(const Visit& visit) const {
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            if (!schema_.columns[index].is_list) visit(index, schema_.columns[index].scalar);
        }
    }

    template <class Visit>
    void for_each_list(const Visit& visit) const {
        for (std::size_t index = 0; index < schema_.lists.size(); ++index) {
            const formats::ListField& list = schema_.lists[index];
            visit(*places_.lists[index], list.first_column, list.first_column + list.column_count);
        }
    }

    const formats::Schema& schema_;
    const Places& places_;
    formats::BatchRoom room_;
    std::vector<void*> columns_;
};

}  // namespace

struct Columns::State {
    formats::Schema schema;
    std::vector<std::string> paths{""};
    Places places;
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
    state_->places.scalars.push_back(column.scalar);
}

void Columns::begin_list(ListItems* items, std::int64_t bound) {
    state_->places.lists.push_back(std::unique_ptr<ListItems>(items));
    state_->schema.lists.push_back({state_->paths.back(), bound, state_->schema.columns.size()});
}

void Columns::end_list() {
    std::vector<formats::Column>& columns = state_->schema.columns;
    formats::ListField& list = state_->schema.lists.back();
    list.column_count = columns.size() - list.first_column;
    for (formats::Column& column : std::span(columns).subspan(list.first_column)) column.is_list = true;
}

void Columns::read(const char* path, Callback<const std::int64_t*> start, Callback<std::int64_t> store) const {
    Batch batch(state_->schema, state_->places);
    formats::Batches batches;
    const auto begin = [&](const formats::Batches& planned) {
        batches = planned;
        try {
            start(batches.extents.data());
        } catch (const Error& error) {
            throw formats::Error(path, formats::problem_in(error.what()));
        }
        return batch.reset(batches.capacity);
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
    Batch batch(state_->schema, state_->places);
    const auto fetch = [&](std::int64_t first, std::int64_t count) {
        const std::vector<void*>& starts = batch.reset(count);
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
