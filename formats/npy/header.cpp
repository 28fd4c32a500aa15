#include "formats/npy/header.hpp"

#include <algorithm>
#include <charconv>

#include "formats/npy/literal.hpp"
#include "formats/npy/npy.hpp"
#include "formats/scalars.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr std::size_t longest_header = chunk_size;
constexpr std::size_t most_fields = std::size_t{1} << 17;
constexpr std::size_t longest_path = 400;

Error damaged(const InputFile& file, const std::string& cause) {
    return {file.path(), "the .npy header is damaged: " + cause};
}

Error too_many_fields(const InputFile& file) {
    return {file.path(), "an element has more than " + std::to_string(most_fields) + " scalars, the limit"};
}

/// Small enough that the sizes of a header's fields can be added.
std::size_t byte_count(const InputFile& file, std::size_t size, const Extents& shape) {
    constexpr std::size_t largest = std::size_t{1} << 44;
    if (std::ranges::count(shape, 0) > 0) return 0;
    for (const std::int64_t extent : shape) {
        if (__builtin_mul_overflow(size, extent, &size) || size > largest) {
            throw damaged(file, "the shape " + shape_text(shape) + " is too large");
        }
    }
    return size;
}

void prefix_path(const InputFile& file, NpyField& field, const std::string& prefix) {
    field.path.insert(0, field.path.empty() || field.path.front() == '[' ? prefix : prefix + ".");
    if (field.path.size() > longest_path) {
        throw Error(file.path(), "a field's path is longer than " + counted(longest_path, "byte") + ", the limit");
    }
}

Extents shape_from(const InputFile& file, const Literal& literal) {
    constexpr std::size_t most_axes = 64;
    if (literal.kind == Literal::Kind::Integer) return {literal.integer};
    const auto is_integer = [](const Literal& item) { return item.kind == Literal::Kind::Integer; };
    if (literal.kind != Literal::Kind::Sequence || literal.items.size() > most_axes ||
        !std::ranges::all_of(literal.items, is_integer)) {
        throw damaged(file, "a shape is not a tuple of extents");
    }
    Extents shape;
    for (const Literal& item : literal.items) shape.push_back(item.integer);
    return shape;
}

std::optional<Scalar> scalar_of(char kind, std::size_t size) {
    if (kind == 'f' && size == 2) return Scalar::F32;
    for (int index = 0; index <= static_cast<int>(Scalar::F64); ++index) {
        const auto scalar = static_cast<Scalar>(index);
        if (name_of(scalar).front() == kind && byte_size(scalar) == size) return scalar;
    }
    return std::nullopt;
}

NpyField plain_field(const InputFile& file, const std::string& type) {
    std::string_view rest = type;
    if (rest.find_first_of("<>|=") == 0) rest.remove_prefix(1);
    if (rest.starts_with('O')) {
        throw Error(file.path(), "the file holds pickled Python objects, which are not read; save an array of numbers");
    }
    if (rest == "?") rest = "b1";
    if (rest.starts_with('M') || rest.starts_with('m')) rest = rest.substr(0, rest.find('['));
    std::uint32_t count = 0;
    const char* const end = rest.data() + rest.size();
    const bool known = rest.find_first_of("biufcmMSaUV") == 0 && rest.size() > 1;
    if (!known || std::from_chars(rest.data() + 1, end, count) != std::from_chars_result{end, std::errc{}}) {
        throw damaged(file, shown(type) + " is not a dtype");
    }
    const std::size_t size = std::size_t{count} * (rest.front() == 'U' ? 4 : 1);
    return {.type = type.substr(0, 24),
            .size = size,
            .big_endian = type.front() == '>',
            .scalar = scalar_of(rest.front(), size)};
}

struct Dtype {
    std::vector<NpyField> fields;
    std::size_t size = 0;
};

Dtype dtype_from(const InputFile& file, const Literal& description) {
    if (description.kind == Literal::Kind::String) {
        const NpyField field = plain_field(file, description.text);
        return {{field}, field.size};
    }
    if (description.kind != Literal::Kind::Sequence) throw damaged(file, "'descr' is not a dtype");
    Dtype whole;
    for (const Literal& entry : description.items) {
        if (entry.items.size() != 2 && entry.items.size() != 3) throw damaged(file, "a field is not (name, type)");
        // A name may come as (title, name). Padding has an empty one.
        const Literal& name = entry.items[0].items.size() == 2 ? entry.items[0].items[1] : entry.items[0];
        if (name.kind != Literal::Kind::String) throw damaged(file, "a field's name is not a string");
        const Extents shape = entry.items.size() == 3 ? shape_from(file, entry.items[2]) : Extents{};
        Dtype part = dtype_from(file, entry.items[1]);
        if (name.text.empty()) part.fields.clear();
        for (NpyField& field : repeated(file, std::move(part.fields), part.size, shape)) {
            prefix_path(file, field, name.text);
            field.offset += whole.size;
            whole.fields.push_back(std::move(field));
        }
        if (whole.fields.size() > most_fields) throw too_many_fields(file);
        whole.size += byte_count(file, part.size, shape);
    }
    return whole;
}

const Literal& entry_of(const InputFile& file, const Literal& dictionary, std::string_view key) {
    for (std::size_t index = 0; index < dictionary.items.size(); index += 2) {
        if (dictionary.items[index].text == key) return dictionary.items[index + 1];
    }
    throw damaged(file, "it has no " + shown(key));
}

/// The header's text, and where the data starts.
std::pair<std::string, std::uint64_t> read_header_text(const InputFile& file) {
    const std::string start = file.read(0, 12);
    if (start.starts_with("PK")) throw Error(file.path(), "this is a .npz archive; save one array with numpy.save");
    if (!start.starts_with(npy_magic)) throw Error(file.path(), "this is not a NumPy file: it lacks the signature");
    const Error cut_short(file.path(), "the file is cut short inside its header");
    if (start.size() < 12) throw cut_short;
    const int version = static_cast<unsigned char>(start[6]);
    if (version < 1 || version > 3) {
        throw Error(file.path(), "the file has .npy version " + std::to_string(version) + "; 1, 2 and 3 are read");
    }
    const std::size_t length_size = version == 1 ? 2 : 4;
    const std::size_t length = load_bytes(&start[8], length_size);
    if (length > longest_header) throw Error(file.path(), "the header is longer than 1 MiB, the limit");
    std::string text = file.read(8 + length_size, length);
    if (text.size() < length) throw cut_short;
    return {std::move(text), 8 + length_size + length};
}

}  // namespace

std::vector<NpyField> repeated(const InputFile& file, std::vector<NpyField> element, std::size_t stride,
                               const Extents& shape) {
    for (auto axis = shape.rbegin(); axis != shape.rend() && !element.empty(); ++axis) {
        const auto extent = static_cast<std::size_t>(*axis);
        if (extent > most_fields / element.size()) throw too_many_fields(file);
        std::vector<NpyField> copies;
        for (std::size_t index = 0; index < extent; ++index) {
            for (NpyField field : element) {
                prefix_path(file, field, '[' + std::to_string(index) + ']');
                field.offset += index * stride;
                copies.push_back(std::move(field));
            }
        }
        element = std::move(copies);
        stride *= extent;
    }
    return element;
}

NpyHeader read_npy_header(const InputFile& file) {
    const auto [text, data_offset] = read_header_text(file);
    const std::optional<Literal> dictionary = parse_literal(text);
    if (!dictionary || dictionary->kind != Literal::Kind::Dictionary) {
        throw damaged(file, shown(trimmed(text)) + " is not a dictionary of a dtype, an order and a shape");
    }
    const Literal& description = entry_of(file, *dictionary, "descr");
    const std::string& order = entry_of(file, *dictionary, "fortran_order").text;
    if (order != "True" && order != "False") throw damaged(file, "'fortran_order' is neither True nor False");
    Dtype dtype = dtype_from(file, description);
    NpyHeader header{.fields = std::move(dtype.fields),
                     .structured = description.kind == Literal::Kind::Sequence,
                     .item_size = dtype.size,
                     .fortran_order = order == "True",
                     .shape = shape_from(file, entry_of(file, *dictionary, "shape")),
                     .data_offset = data_offset};

    const std::uint64_t needed = byte_count(file, header.item_size, header.shape);
    const std::uint64_t present = file.size() - data_offset;
    if (present != needed) {
        throw Error(file.path(), std::string(present < needed ? "the file is cut short" : "more follows the array") +
                                     ": the shape " + shape_text(header.shape) + " takes " + counted(needed, "byte") +
                                     ", and the file has " + std::to_string(present) + " after its header");
    }
    return header;
}

}  // namespace layc::formats
