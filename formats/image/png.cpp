#include <png.h>

#include <bit>
#include <csetjmp>
#include <exception>
#include <utility>

#include "formats/image/channels.hpp"
#include "formats/image/image.hpp"
#include "formats/image/pixels.hpp"

namespace layc::formats {
namespace {

constexpr std::size_t signature_size = 8;
/// Deflate shrinks nothing by more.
constexpr std::uint64_t best_compression = 1032;

/// libpng's state for one file. The library leaves a failing call by longjmp, so every call is made inside `run`.
class Libpng {
public:
    /// Moves all of these bytes from or to the file, or throws.
    using Transfer = std::function<void(char* bytes, std::size_t count)>;

    Libpng(std::string path, bool writes, Transfer transfer)
        : path_(std::move(path)), writes_(writes), transfer_(std::move(transfer)) {
        const auto create = writes ? png_create_write_struct : png_create_read_struct;
        png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
        if (png == nullptr) throw Error(path_, "libpng cannot start");
        info = png_create_info_struct(png);
        if (writes) png_set_write_fn(png, this, on_transfer, [](png_structp) {});
        if (!writes) png_set_read_fn(png, this, on_transfer);
    }
    Libpng(const Libpng&) = delete;
    Libpng& operator=(const Libpng&) = delete;
    ~Libpng() { writes_ ? png_destroy_write_struct(&png, &info) : png_destroy_read_struct(&png, &info, nullptr); }

    /// `calls` must hold nothing with a destructor.
    void run(const std::function<void()>& calls) {
        if (info == nullptr) throw std::bad_alloc();
        if (setjmp(png_jmpbuf(png)) != 0) std::rethrow_exception(failure_);
        calls();
    }

    png_structp png = nullptr;
    png_infop info = nullptr;

private:
    static void on_error(png_structp state, png_const_charp message) {
        Libpng& self = *static_cast<Libpng*>(png_get_error_ptr(state));
        if (!self.failure_) {
            const std::string problem = self.writes_ ? "cannot write: " : "the PNG image is damaged: ";
            self.failure_ = std::make_exception_ptr(Error(self.path_, problem + message));
        }
        png_longjmp(state, 1);
    }

    static void on_transfer(png_structp state, png_bytep bytes, std::size_t count) {
        Libpng& self = *static_cast<Libpng*>(png_get_io_ptr(state));
        try {
            return self.transfer_(reinterpret_cast<char*>(bytes), count);
        } catch (...) {
            self.failure_ = std::current_exception();
        }
        png_longjmp(state, 1);
    }

    std::string path_;
    bool writes_;
    Transfer transfer_;
    std::exception_ptr failure_;
};

void check_signature(const InputFile& file) {
    const std::string start = file.read(0, signature_size);
    if (png_sig_cmp(reinterpret_cast<png_const_bytep>(start.data()), 0, start.size()) == 0) return;
    throw Error(file.path(), start.starts_with("\xff\xd8\xff") ? "this is a JPEG image, not a PNG; convert it"
                                                               : "this is not a PNG image: it lacks the signature");
}

}  // namespace

void read_png(const InputFile& file, const Schema& schema, const Receiver& receiver, const Progress& progress) {
    check_signature(file);
    std::uint64_t offset = 0;
    Libpng library(file.path(), false, [&](char* bytes, std::size_t count) {
        if (file.read(offset, bytes, count) < count) throw Error(file.path(), "the file is cut short");
        offset += count;
    });
    library.run([&] {
        // check_size has the limits, and no chunk but those of the pixels matters.
        png_set_user_limits(library.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        png_set_keep_unknown_chunks(library.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(library.png, library.info);
    });
    Raster raster{png_get_image_height(library.png, library.info), png_get_image_width(library.png, library.info)};
    check_size(file.path(), raster);
    if (raster.rows * png_get_rowbytes(library.png, library.info) > file.size() * best_compression) {
        throw Error(file.path(), "the file is cut short: it is too small for the pixels that its header counts");
    }
    const bool has_palette = png_get_color_type(library.png, library.info) == PNG_COLOR_TYPE_PALETTE;
    raster.maximum = has_palette ? 255 : (1U << png_get_bit_depth(library.png, library.info)) - 1;

    int passes = 1;
    library.run([&] {
        png_set_expand(library.png);
        passes = png_set_interlace_handling(library.png);
        png_read_update_info(library.png, library.info);
    });
    raster.channels = png_get_channels(library.png, library.info);

    // A row of an interlaced image is complete only in the last pass, so all rows are kept.
    const std::size_t stride = passes > 1 ? raster.row_size() : 0;
    std::vector<unsigned char> bytes;
    const auto decode = [&](std::size_t row) {
        library.run([&] { png_read_row(library.png, &bytes[row * stride], nullptr); });
    };
    const auto read_row = [&](std::size_t row, std::span<std::uint16_t> samples) {
        if (row == 0) bytes.resize(raster.row_size() + (raster.rows - 1) * stride);
        for (std::size_t at = 0; row == 0 && at < (passes - 1) * raster.rows; ++at) decode(at % raster.rows);
        decode(row);
        unpack_row(raster, &bytes[row * stride], samples);
        if (raster.maximum >= 255) return;
        // Expansion has stretched greys of 1, 2 or 4 bits to 0..=255.
        for (std::uint16_t& sample : samples) sample /= 255 / raster.maximum;
    };
    read_pixels(file.path(), raster, read_row, schema, receiver, progress);
    library.run([&] { png_read_end(library.png, nullptr); });
}

void check_png_schema(const std::string& path, const Schema& schema) { leaves_to_write(path, schema); }

void write_png(std::FILE* stream, const std::string& name, const ArrayView& array) {
    constexpr int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGB_ALPHA};
    const Raster raster = raster_for(name, array);
    Libpng library(name, true,
                   [&](const char* bytes, std::size_t count) { write_bytes(stream, name, {bytes, count}); });
    library.run([&] {
        png_set_IHDR(library.png, library.info, raster.columns, raster.rows, std::popcount(raster.maximum),
                     colour_types[raster.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        png_write_info(library.png, library.info);
        png_set_packing(library.png);
    });
    write_pixels(name, raster, array, [&](const std::string& bytes) {
        library.run([&] { png_write_row(library.png, reinterpret_cast<png_const_bytep>(bytes.data())); });
    });
    library.run([&] { png_write_end(library.png, nullptr); });
}

}  // namespace layc::formats
