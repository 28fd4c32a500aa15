#include <algorithm>

#include "formats/image/channels.hpp"
#include "formats/image/image.hpp"
#include "formats/image/pixels.hpp"
#include "formats/text.hpp"

namespace layc::formats {
namespace {

constexpr std::size_t most_digits = 18;

class PgmReader {
public:
    explicit PgmReader(const InputFile& file) : file_(file) {
        const std::string magic = file.read(0, 2);
        if (magic != "P2" && magic != "P5") {
            throw Error(file.path(), magic == "P3" || magic == "P6"
                                         ? "this is a colour PPM image, not a PGM; save it as .png"
                                         : "this is not a PGM image, which starts with P2 or P5");
        }
        is_text_ = magic == "P2";
        raster_.columns = number("the width");
        raster_.rows = number("the height");
        const std::size_t maximum = number("the maximum value");
        if (maximum == 0 || maximum > largest_sample) {
            throw Error(file.path(), "the maximum value is " + std::to_string(maximum) + ", outside 1..=65535");
        }
        raster_.maximum = static_cast<unsigned>(maximum);
        check_size(file.path(), raster_);
        find_pixels();
    }

    void read(const Schema& schema, const Receiver& receiver, const Progress& progress) {
        const auto read_row = [&](std::size_t row, std::span<std::uint16_t> samples) {
            if (!is_text_) unpack_row(raster_, take(raster_.row_size()), samples);
            for (std::size_t column = 0; column < samples.size(); ++column) {
                const std::size_t sample = is_text_ ? number("a pixel") : samples[column];
                if (sample > raster_.maximum) {
                    throw Error(file_.path(), pixel_text(row, column) + ": " + std::to_string(sample) +
                                                  " is above the header's maximum, " + std::to_string(raster_.maximum));
                }
                samples[column] = static_cast<std::uint16_t>(sample);
            }
        };
        read_pixels(file_.path(), raster_, read_row, schema, receiver, progress);
        skip_blanks();
        if (left() > 0)
            throw Error(file_.path(), "the file goes on after its " + size_text() + "; only one image is read");
    }

private:
    std::uint64_t left() const { return file_.size() - offset_; }
    std::string size_text() const { return counted(raster_.rows, "row") + " of " + counted(raster_.columns, "pixel"); }

    /// The next bytes, which the file must have.
    const char* peek(std::size_t count = 1) {
        if (offset_ + count > buffer_offset_ + buffer_.size()) {
            buffer_offset_ = offset_;
            buffer_ = file_.read(offset_, std::max(count, chunk_size));
            if (buffer_.size() < count) throw Error(file_.path(), "the file changed while it was read");
        }
        return &buffer_[offset_ - buffer_offset_];
    }

    const unsigned char* take(std::size_t count) {
        const char* bytes = peek(count);
        offset_ += count;
        return reinterpret_cast<const unsigned char*>(bytes);
    }

    void skip_comment() {
        if (left() == 0 || *peek() != '#') return;
        while (left() > 0 && *peek() != '\n' && *peek() != '\r') ++offset_;
    }

    void skip_blanks() {
        for (skip_comment(); left() > 0 && is_blank(*peek()); skip_comment()) ++offset_;
    }

    std::size_t number(std::string_view what) {
        skip_blanks();
        if (left() == 0) throw Error(file_.path(), "the file is cut short: " + std::string(what) + " is missing");
        std::string word;
        for (; left() > 0 && !is_blank(*peek()) && *peek() != '#' && word.size() <= most_digits; ++offset_) {
            word += *peek();
        }
        if (word.size() > most_digits || !std::ranges::all_of(word, is_digit)) {
            throw Error(file_.path(),
                        std::string(what) + " is " + shown(word) + ", not a whole number within the limits");
        }
        return std::stoull(word);
    }

    /// One blank ends the header, since the first pixel may look like another.
    void find_pixels() {
        skip_comment();
        const std::uint64_t needed =
            raster_.rows * (is_text_ ? 2 * raster_.columns : raster_.row_size()) - (is_text_ ? 1 : 0);
        const bool is_crlf = left() >= needed + 2 && std::string_view(peek(2), 2) == "\r\n";
        offset_ += std::min<std::uint64_t>(left(), is_crlf ? 2 : 1);
        if (left() >= needed) return;
        throw Error(file_.path(), "the file is cut short: " + size_text() + " need " + counted(needed, "byte") +
                                      ", but after the header it has " + std::to_string(left()));
    }

    const InputFile& file_;
    Raster raster_;
    bool is_text_ = false;
    std::uint64_t offset_ = 2;
    std::uint64_t buffer_offset_ = 0;
    std::string buffer_;
};

}  // namespace

void read_pgm(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress) {
    PgmReader(file).read(schema, receiver, progress);
}

void check_pgm_schema(const std::string& path, const Schema& schema) {
    const std::size_t channels = leaves_to_write(path, schema).size();
    if (channels == 1) return;
    throw Error(
        path, "a PGM image is grey, but this array's element has " + counted(channels, "value") + "; use a .png file");
}

void write_pgm(std::FILE* stream, const std::string& name, const ArrayView& array) {
    check_pgm_schema(name, array.schema);
    const Raster raster = raster_for(name, array);
    write_bytes(stream, name,
                "P5\n" + std::to_string(raster.columns) + " " + std::to_string(raster.rows) + "\n" +
                    std::to_string(raster.maximum) + "\n");
    write_pixels(name, raster, array, [&](const std::string& bytes) { write_bytes(stream, name, bytes); });
}

}  // namespace layc::formats
