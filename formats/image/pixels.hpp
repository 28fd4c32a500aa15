// Rows of pixels on their way between an array and an image file of any format.
#pragma once

#include <span>

#include "formats/formats.hpp"

namespace layc::formats {

constexpr unsigned largest_sample = 65535;

/// What an image's header says.
struct Raster {
    std::size_t rows = 0;
    std::size_t columns = 0;
    /// Grey, grey and alpha, RGB, or RGB and alpha.
    std::size_t channels = 1;
    /// The value of white, and of an opaque alpha.
    unsigned maximum = 0;

    std::size_t sample_size() const { return maximum > 255 ? 2 : 1; }
    std::size_t row_size() const { return columns * channels * sample_size(); }
};

/// Throws Error for an image that is empty or past the limits.
void check_size(const std::string& path, const Raster& raster);
/// As in `pixel [3, 4]`.
std::string pixel_text(std::size_t row, std::size_t column);

/// Both formats hold a row as samples of one byte, or of two with the high one first.
void unpack_row(const Raster& raster, const unsigned char* bytes, std::span<std::uint16_t> samples);

/// Asked for each row in turn, from the top.
using SampleReader = std::function<void(std::size_t row, std::span<std::uint16_t> samples)>;

void read_pixels(const std::string& path, const Raster& raster, const SampleReader& read_row, const Schema& schema,
                 const Receiver& receiver, const Progress& progress);

/// Checks every value, so that nothing is written of an array that does not fit.
Raster raster_for(const std::string& name, const ArrayView& array);
void write_pixels(const std::string& name, const Raster& raster, const ArrayView& array,
                  const std::function<void(const std::string& bytes)>& write_row);

}  // namespace layc::formats
