#include "formats/image/pixels.hpp"

#include <algorithm>

#include "formats/batches.hpp"
#include "formats/image/channels.hpp"
#include "formats/scalars.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr std::size_t longest_side = 1'000'000;
constexpr std::size_t most_pixels = std::size_t{1} << 32;

std::string place_text(const Raster& raster, std::size_t pixel, const Column& column) {
    return pixel_text(pixel / raster.columns, pixel % raster.columns) +
           (column.path.empty() ? "" : ", field " + shown(column.path));
}

/// Nothing for the grey of a coloured pixel.
std::optional<unsigned> sample_of(const Raster& raster, std::span<const std::uint16_t> pixel, Channel channel) {
    if (channel == Channel::Alpha) return pixel.size() % 2 == 0 ? pixel.back() : raster.maximum;
    if (pixel.size() < 3) return pixel[0];
    if (channel != Channel::Grey) return pixel[static_cast<int>(channel) - static_cast<int>(Channel::Red)];
    return pixel[0] == pixel[1] && pixel[1] == pixel[2] ? std::optional<unsigned>(pixel[0]) : std::nullopt;
}

/// Gives every sample of the array, in the order of a file.
template <class Visit>
void for_each_sample(const std::string& name, const Raster& raster, const ArrayView& array, const Visit& visit) {
    const std::vector<std::size_t> leaves = leaves_to_write(name, array.schema);
    const Column sample{.scalar = Scalar::U16};
    std::size_t pixel = 0;
    for_each_batch(array, [&](const std::vector<const void*>& values, std::size_t count) {
        for (std::size_t index = 0; index < count; ++index, ++pixel) {
            for (const std::size_t leaf : leaves) {
                const Column& column = array.schema.columns[leaf];
                const Bits bits = load(values[leaf], index, column.scalar);
                const Fitted fitted = convert(column.scalar, bits, sample);
                if (fitted.misfit != Misfit::None) {
                    std::string text = place_text(raster, pixel, column) + ": ";
                    append_value(text, column.scalar, bits);
                    throw Error(name, text +
                                          " does not fit an image, which holds whole numbers in 0..=65535; "
                                          "scale, round and clamp it in the kernel, or use a .npy file");
                }
                visit(static_cast<unsigned>(fitted.bits));
            }
        }
    });
}

}  // namespace

void check_size(const std::string& path, const Raster& raster) {
    const std::string size = counted(raster.rows, "row") + " of " + counted(raster.columns, "pixel");
    if (raster.rows == 0 || raster.columns == 0) throw Error(path, "an image cannot be empty, and this has " + size);
    if (std::max(raster.rows, raster.columns) > longest_side || raster.rows * raster.columns > most_pixels) {
        throw Error(path, "an image with " + size + " is too large: the limit is " + std::to_string(longest_side) +
                              " on a side and " + std::to_string(most_pixels) + " in all");
    }
}

std::string pixel_text(std::size_t row, std::size_t column) {
    return "pixel [" + std::to_string(row) + ", " + std::to_string(column) + "]";
}

void unpack_row(const Raster& raster, const unsigned char* bytes, std::span<std::uint16_t> samples) {
    const bool is_wide = raster.sample_size() == 2;
    for (std::size_t at = 0; at < samples.size(); ++at) {
        samples[at] = is_wide ? bytes[2 * at] << 8 | bytes[2 * at + 1] : bytes[at];
    }
}

void read_pixels(const std::string& path, const Raster& raster, const SampleReader& read_row, const Schema& schema,
                 const Receiver& receiver, const Progress& progress) try {
    const auto channels = channels_to_read(path, schema, raster.channels);
    const Batches batches =
        plan_batches(schema, {static_cast<std::int64_t>(raster.rows), static_cast<std::int64_t>(raster.columns)});
    const std::vector<void*> memory = receiver.start(batches);
    const auto capacity = static_cast<std::size_t>(batches.capacity);
    for (std::size_t leaf = 0; leaf < channels.size(); ++leaf) {
        if (!channels[leaf]) fill_with_default(memory[leaf], capacity, schema.columns[leaf]);
    }

    const auto store_pixel = [&](std::span<const std::uint16_t> samples, std::size_t pixel, std::size_t index) {
        for (std::size_t leaf = 0; leaf < channels.size(); ++leaf) {
            if (!channels[leaf]) continue;
            const Column& column = schema.columns[leaf];
            const std::optional<unsigned> sample = sample_of(raster, samples, *channels[leaf]);
            if (!sample) {
                throw Error(path,
                            place_text(raster, pixel, column) +
                                " has a colour, but the array takes grey; give its element the fields r, g and b");
            }
            const Fitted fitted = convert(Scalar::U16, *sample, column);
            if (fitted.misfit != Misfit::None) {
                throw Error(path, place_text(raster, pixel, column) + ": " + std::to_string(*sample) + " " +
                                      describe(fitted.misfit, column));
            }
            store(memory[leaf], index, column.scalar, fitted.bits);
        }
    };
    std::vector<std::uint16_t> samples(raster.columns * raster.channels);
    const std::size_t total = raster.rows * raster.columns;
    std::size_t first = 0;
    for (std::size_t row = 0, pixel = 0; row < raster.rows; ++row) {
        read_row(row, samples);
        for (std::size_t at = 0; at < samples.size(); at += raster.channels) {
            store_pixel(std::span(samples).subspan(at, raster.channels), pixel, pixel - first);
            if (++pixel < std::min(first + capacity, total)) continue;
            receiver.take(static_cast<std::int64_t>(first), static_cast<std::int64_t>(pixel - first));
            if (progress) progress(static_cast<double>(first) / static_cast<double>(total));
            first = pixel;
        }
    }
} catch (const Refusal& refusal) {
    throw Error(path, place_text(raster, static_cast<std::size_t>(refusal.item), {}) + ": " + refusal.problem);
}

Raster raster_for(const std::string& name, const ArrayView& array) {
    const std::size_t channels = leaves_to_write(name, array.schema).size();
    Raster raster{static_cast<std::size_t>(array.extents[0]), static_cast<std::size_t>(array.extents[1]), channels};
    check_size(name, raster);
    const std::vector<Column>& columns = array.schema.columns;
    bool is_wide = std::ranges::count(columns, Scalar::U16, &Column::scalar) > 0;
    for_each_sample(name, raster, array, [&](unsigned sample) { is_wide |= sample > 255; });
    const bool is_mask = channels == 1 && columns[0].scalar == Scalar::Bool;
    raster.maximum = is_mask ? 1 : is_wide ? largest_sample : 255;
    return raster;
}

void write_pixels(const std::string& name, const Raster& raster, const ArrayView& array,
                  const std::function<void(const std::string& bytes)>& write_row) {
    std::string bytes;
    for_each_sample(name, raster, array, [&](unsigned sample) {
        if (raster.sample_size() == 2) bytes += static_cast<char>(sample >> 8);
        bytes += static_cast<char>(sample);
        if (bytes.size() < raster.row_size()) return;
        write_row(bytes);
        bytes.clear();
    });
}

}  // namespace layc::formats
