#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "formats/column_matcher.hpp"
#include "formats/npy/header.hpp"
#include "formats/npy/npy.hpp"
#include "formats/scalars.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

std::size_t product(const Extents& extents) {
    return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies<>());
}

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
        if (header_.fortran_order && schema.rank > 1) reversed_extents_.assign(extents_.rbegin(), extents_.rend());
        choose_sources();
    }

    Extents read(const Allocate& allocate) {
        memory_ = allocate(extents_);
        const std::size_t count = product(extents_);
        const std::size_t planes = header_.fortran_order ? product(inner_shape_) : 1;
        const std::size_t stride = header_.item_size * product(inner_shape_) / planes;
        std::vector<std::vector<std::size_t>> leaves_in_plane(planes);
        for (std::size_t leaf = 0; leaf < sources_.size(); ++leaf) {
            if (!sources_[leaf]) {
                fill_with_default(memory_[leaf], count, schema_.columns[leaf]);
                continue;
            }
            const std::size_t item = fields_[*sources_[leaf]].offset / stride;
            leaves_in_plane[reverse_axes(item, inner_shape_)].push_back(leaf);
        }

        const std::size_t batch = std::max<std::size_t>(chunk_size / stride, 1);
        std::string bytes;
        for (std::size_t plane = 0; plane < planes; ++plane) {
            for (std::size_t first = 0; first < count && !leaves_in_plane[plane].empty(); first += batch) {
                const std::uint64_t offset = header_.data_offset + (plane * count + first) * stride;
                bytes.resize(std::min(batch, count - first) * stride);
                if (file_.read(offset, bytes.data(), bytes.size()) < bytes.size()) {
                    throw Error(file_.path(), "the file changed while it was read");
                }
                if (progress_) progress_(static_cast<double>(offset) / static_cast<double>(file_.size()));
                for (const std::size_t leaf : leaves_in_plane[plane]) store_values(leaf, bytes, stride, first);
            }
        }
        return extents_;
    }

private:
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
        } else if (!header_.structured && product(inner_shape_) != schema_.columns.size()) {
            throw wrong_shape("");
        }
        fields_ = repeated(file_, header_.fields, header_.item_size, inner_shape_);
        if (by_name) match_by_name();
        for (const std::optional<std::size_t> source : sources_) {
            if (!source || fields_[*source].scalar) continue;
            throw Error(file_.path(), (header_.structured ? "the field " + shown(fields_[*source].path) : "the array") +
                                          " has the dtype " + shown(fields_[*source].type) +
                                          "; only bools, integers and floats of up to 64 bits are read");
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

    void store_values(std::size_t leaf, std::string_view bytes, std::size_t stride, std::size_t first) const {
        const Column& column = schema_.columns[leaf];
        const NpyField& field = fields_[*sources_[leaf]];
        const bool transposed = !reversed_extents_.empty();
        const bool as_in_memory = field.scalar == column.scalar && column.scalar != Scalar::Bool && !column.limits &&
                                  field.size == byte_size(column.scalar) && !field.big_endian;
        if (as_in_memory && !transposed && stride == field.size) {
            std::memcpy(static_cast<char*>(memory_[leaf]) + first * stride, bytes.data(), bytes.size());
            return;
        }
        for (std::size_t at = field.offset % stride, position = first; at < bytes.size(); at += stride, ++position) {
            const std::size_t index = transposed ? reverse_axes(position, reversed_extents_) : position;
            const Bits bits = load_field(&bytes[at], field);
            const Fitted fitted = as_in_memory ? Fitted{bits} : convert(*field.scalar, bits, column);
            if (fitted.misfit != Misfit::None) throw misfit_error(index, field, bits, describe(fitted.misfit, column));
            store(memory_[leaf], index, column.scalar, fitted.bits);
        }
    }

    Error misfit_error(std::size_t index, const NpyField& field, Bits bits, const std::string& problem) const {
        std::string place;
        for (auto axis = extents_.rbegin(); axis != extents_.rend(); ++axis) {
            const auto extent = static_cast<std::size_t>(*axis);
            place.insert(0, std::to_string(index % extent) + (place.empty() ? "" : ", "));
            index /= extent;
        }
        std::string text =
            "element [" + place + "]" + (field.path.empty() ? "" : ", field " + shown(field.path)) + ": ";
        append_value(text, *field.scalar, bits);
        return {file_.path(), text + " " + problem};
    }

    const InputFile& file_;
    const Schema& schema_;
    const Progress& progress_;
    NpyHeader header_;
    Extents extents_;
    /// Empty unless the elements come in column-major order.
    Extents reversed_extents_;
    Extents inner_shape_;
    /// The scalars of one element, with offsets as in C order.
    std::vector<NpyField> fields_;
    Sources sources_;
    std::vector<void*> memory_;
};

}  // namespace

Extents read_npy(const InputFile& file, const Schema& schema, const Allocate& allocate, const Progress& progress) {
    return NpyReader(file, schema, progress).read(allocate);
}

}  // namespace layc::formats
