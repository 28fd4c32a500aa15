#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/batches.hpp"
#include "formats/column_matcher.hpp"
#include "formats/npy/header.hpp"
#include "formats/npy/npy.hpp"
#include "formats/npy/parts.hpp"
#include "formats/scalars.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

std::size_t product(const Extents& extents) { return static_cast<std::size_t>(element_count(extents)); }

/// Counts through a shape in row-major order, and gives each position's place in column-major order.
std::size_t reverse_axes(std::size_t position, const Extents& shape) {
    std::size_t reversed = 0;
    for (auto axis = shape.rbegin(); axis != shape.rend(); ++axis) {
        const auto extent = static_cast<std::size_t>(*axis);
        reversed = reversed * extent + position % extent;
        position /= extent;
    }
    return reversed;
}

float from_half(Bits half) {
    const int exponent = static_cast<int>(half >> 10 & 31);
    const auto fraction = static_cast<float>(half & 1023);
    float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) magnitude = fraction == 0 ? HUGE_VALF : std::numeric_limits<float>::quiet_NaN();
    return half >> 15 != 0 ? -magnitude : magnitude;
}

Bits load_field(const char* bytes, const NpyField& field) {
    Bits bits = load_bytes(bytes, field.size);
    if (field.big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * field.size);
    if (field.scalar == Scalar::Bool) return bits != 0 ? 1 : 0;
    if (field.scalar == Scalar::F32 && field.size == 2) return bits_of(from_half(bits));
    return is_signed(*field.scalar) ? sign_extended(bits, field.size) : bits;
}

/// The file's axes beyond the array's rank lie inside an element. In C order an element's bytes are together. In
/// Fortran order each position along those axes is a plane of its own, which holds one item of every element.
class NpyReader {
public:
    NpyReader(const InputFile& file, const Schema& schema, const Progress& progress)
        : file_(file), schema_(schema), progress_(progress), header_(read_npy_header(file)) {
        if (std::ssize(header_.shape) < schema.rank) throw wrong_shape("");
        extents_.assign(header_.shape.begin(), header_.shape.begin() + schema.rank);
        inner_shape_.assign(header_.shape.begin() + schema.rank, header_.shape.end());

        choose_sources();
    }

    const Extents& extents() const { return extents_; }

    void read(const Box& box, const ReadAt& read_at, const Receiver& receiver) try {
        box_ = box;
        batches_ = plan_batches(schema_, box.extents, header_.fortran_order);
        memory_ = receiver.start(batches_);
        const std::size_t planes = header_.fortran_order ? product(inner_shape_) : 1;
        stride_ = header_.item_size * product(inner_shape_) / planes;
        std::vector<std::vector<std::size_t>> leaves_in_plane(planes);
        for (std::size_t leaf = 0; leaf < sources_.size(); ++leaf) {
            if (sources_[leaf]) {
                const std::size_t item = fields_[*sources_[leaf]].offset / stride_;
                leaves_in_plane[reverse_axes(item, inner_shape_)].push_back(leaf);
            } else if (!schema_.columns[leaf].is_list) {
                fill_with_default(memory_[leaf], static_cast<std::size_t>(batches_.capacity), schema_.columns[leaf]);
            }
        }

        const std::int64_t total = element_count(box.extents);
        for (first_ = 0; first_ < total; first_ += batches_.capacity) {
            const std::int64_t count = std::min(batches_.capacity, total - first_);
            for (std::size_t plane = 0; plane < planes; ++plane) {
                read_plane(read_at, plane, leaves_in_plane[plane], static_cast<std::size_t>(count));
            }
            leave_lists_empty(schema_, memory_, count);
            receiver.take(first_, count);
            if (progress_) progress_(static_cast<double>(first_) / static_cast<double>(total));
        }
    } catch (const Refusal& refusal) {
        throw Error(file_.path(), element_text(refusal.item) + ": " + refusal.problem);
    }

private:
    void read_plane(const ReadAt& read_at, std::size_t plane, const std::vector<std::size_t>& leaves,
                    std::size_t count) {
        const std::size_t step = std::max<std::size_t>(chunk_size / stride_, 1);
        for (std::size_t done = 0; done < count && !leaves.empty(); done += step) {
            const auto items = static_cast<std::int64_t>(std::min(step, count - done));
            bytes_.resize(items * stride_);
            char* next = bytes_.data();
            const auto read_run = [&](std::int64_t item, std::int64_t length) {
                const std::size_t size = length * stride_;
                if (read_at(header_.data_offset + (plane * product(extents_) + item) * stride_, next, size) < size)
                    throw Error(file_.path(), "the file changed while it was read");
                next += size;
            };
            for_each_run(extents_, box_, batches_.is_column_major, first_ + static_cast<std::int64_t>(done), items,
                         read_run);
            for (const std::size_t leaf : leaves) store_values(leaf, done);
        }
    }

    Error wrong_shape(const std::string& detail) const {
        return {file_.path(), "the shape " + shape_text(header_.shape) + " does not suit a rank-" +
                                  std::to_string(schema_.rank) + " array" + detail};
    }

    void choose_sources() {
        const bool by_name = header_.structured || inner_shape_.size() > 1;
        if (!by_name) {
            const std::size_t width = product(inner_shape_);
            if (const std::string problem = problem_in_order(schema_, width); !problem.empty()) {
                throw wrong_shape(": it gives each element " + counted(width, "unnamed value") + ", and " + problem);
            }
            sources_ = sources_in_order(schema_, width);
        } else if (!header_.structured &&
                   element_count(inner_shape_) != std::ranges::count(schema_.columns, false, &Column::is_list)) {
            throw wrong_shape("");
        }
        fields_ = repeated(file_, header_.fields, header_.item_size, inner_shape_);
        if (by_name) match_by_name();
        check_lists_take_nothing();
        for (const std::optional<std::size_t> source : sources_) {
            if (!source || fields_[*source].scalar) continue;
            throw Error(file_.path(), (header_.structured ? "the field " + shown(fields_[*source].path) : "the array") +
                                          " has the dtype " + shown(fields_[*source].type) +
                                          "; only bools, integers and floats of up to 64 bits are read");
        }
    }

    void check_lists_take_nothing() const {
        for (std::size_t leaf = 0; leaf < sources_.size(); ++leaf) {
            if (!sources_[leaf] || !schema_.columns[leaf].is_list) continue;
            const std::string field = header_.structured ? "the field " + shown(fields_[*sources_[leaf]].path)
                                                         : "value " + std::to_string(leaf + 1) + " of each element";
            throw Error(file_.path(), field + " would fill the list " + shown(schema_.columns[leaf].path) +
                                          ", but a .npy file cannot hold lists; use a table, or a structured dtype "
                                          "without that field");
        }
    }

    void match_by_name() {
        std::vector<std::string> names;
        for (const NpyField& field : fields_) names.push_back(field.path);
        Match match = ColumnMatcher(schema_).match(names);
        if (match.problem.empty()) {
            sources_ = std::move(match.sources);
        } else {
            throw inner_shape_.empty() ? Error(file_.path(), match.problem)
                                       : wrong_shape(", nor do its last axes suit the element");
        }
    }

    /// From the bytes last read, to the batch from `index` on.
    void store_values(std::size_t leaf, std::size_t index) const {
        const Column& column = schema_.columns[leaf];
        const NpyField& field = fields_[*sources_[leaf]];
        const bool as_in_memory = field.scalar == column.scalar && column.scalar != Scalar::Bool && !column.limits &&
                                  field.size == byte_size(column.scalar) && !field.big_endian;
        if (as_in_memory && stride_ == field.size) {
            std::memcpy(static_cast<char*>(memory_[leaf]) + index * stride_, bytes_.data(), bytes_.size());
            return;
        }
        for (std::size_t at = field.offset % stride_; at < bytes_.size(); at += stride_, ++index) {
            const Bits bits = load_field(&bytes_[at], field);
            const Fitted fitted = as_in_memory ? Fitted{bits} : convert(*field.scalar, bits, column);
            if (fitted.misfit != Misfit::None) throw misfit_error(index, field, bits, describe(fitted.misfit, column));
            store(memory_[leaf], index, column.scalar, fitted.bits);
        }
    }

    std::string element_text(std::int64_t item) const {
        std::string place;
        std::int64_t position = batches_.position(item);
        for (std::size_t axis = extents_.size(); axis-- > 0;) {
            place.insert(
                0, std::to_string(box_.first[axis] + position % box_.extents[axis]) + (place.empty() ? "" : ", "));
            position /= box_.extents[axis];
        }
        return "element [" + place + "]";
    }

    Error misfit_error(std::size_t index, const NpyField& field, Bits bits, const std::string& problem) const {
        std::string text = element_text(first_ + static_cast<std::int64_t>(index)) +
                           (field.path.empty() ? "" : ", field " + shown(field.path)) + ": ";
        append_value(text, *field.scalar, bits);
        return {file_.path(), text + " " + problem};
    }

    const InputFile& file_;
    const Schema& schema_;
    const Progress& progress_;
    NpyHeader header_;
    Extents extents_;
    /// The elements that are read.
    Box box_;
    Extents inner_shape_;
    /// The scalars of one element, with offsets as in C order.
    std::vector<NpyField> fields_;
    Sources sources_;
    Batches batches_;
    /// The batch's first item, and its columns.
    std::int64_t first_ = 0;
    std::vector<void*> memory_;
    /// A run of items from one plane, and the size of each.
    std::string bytes_;
    std::size_t stride_ = 0;
};

}  // namespace

void read_npy(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress) {
    NpyReader reader(file, schema, progress);
    const auto read_at = [&](std::uint64_t offset, char* to, std::size_t count) {
        return file.read(offset, to, count);
    };
    reader.read({Extents(schema.rank), reader.extents()}, read_at, receiver);
}

void read_npy_part(const std::string& path, const Schema& schema, const std::function<Box(const Extents&)>& choose,
                   const ReadAt& read_at, const Receiver& receiver) {
    const InputFile file(path);
    const Progress unreported;
    NpyReader reader(file, schema, unreported);
    reader.read(choose(reader.extents()), read_at, receiver);
}

}  // namespace layc::formats
