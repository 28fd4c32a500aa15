// A kernel's call in another process, which may be for another processor: `layc run --backend cpp-emulated` writes the
// arguments to a file, and the other process replaces them with the outcome. Both sides are 64-bit and little-endian.
#ifndef LAY_EMULATED_CALL_HPP
#define LAY_EMULATED_CALL_HPP

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "lay/context.hpp"
#include "lay/message.hpp"
#include "lay/threads.hpp"

namespace lay::emulated {

/// A leaf of a value with so many bytes, or an array with the formats of itself and its arenas.
struct Parameter {
    std::size_t bytes = 0;
    std::int64_t rank = 0;
    std::vector<std::vector<std::int64_t>> formats;
};

struct Call {
    std::string function;
    int threads = 1;
    std::vector<Parameter> parameters;
    std::string printed;
    /// Empty if it succeeded.
    std::string error;
};

enum class Direction { Write, Read };

/// Moves things to a file or from it, so that the two cannot disagree.
class CallFile {
public:
    CallFile(const char* path, Direction direction)
        : writes_(direction == Direction::Write), file_(std::fopen(path, writes_ ? "wb" : "rb")), is_good_(file_) {}
    CallFile(const CallFile&) = delete;
    CallFile& operator=(const CallFile&) = delete;
    ~CallFile() {
        if (file_ != nullptr) std::fclose(file_);
    }

    void move(Call& call) {
        move_all(call.function);
        move_bytes(&call.threads, sizeof call.threads);
        move_size(call.parameters);
        for (Parameter& parameter : call.parameters) {
            move_bytes(&parameter.bytes, sizeof parameter.bytes);
            move_bytes(&parameter.rank, sizeof parameter.rank);
            move_size(parameter.formats);
            for (std::vector<std::int64_t>& format : parameter.formats) move_all(format);
        }
        move_all(call.printed);
        move_all(call.error);
    }

    /// Ends the file. False if anything in it could not be moved.
    bool move_arguments(const Call& call, void** arguments) {
        for (const Parameter& parameter : call.parameters) {
            auto* part = static_cast<Array*>(*arguments);
            move_bytes(*arguments++, parameter.bytes);
            for (std::size_t index = 0; index < parameter.formats.size(); ++index)
                move_array(part[index], parameter.formats[index].data(), index == 0 ? parameter.rank : 1);
        }
        return is_good_ && (!writes_ || std::fflush(file_) == 0);
    }

private:
    void move_bytes(void* memory, std::size_t size) {
        if (!is_good_ || size == 0) return;
        is_good_ = (writes_ ? std::fwrite(memory, 1, size, file_) : std::fread(memory, 1, size, file_)) == size;
    }

    template <class Items>
    void move_size(Items& items) {
        std::size_t size = items.size();
        move_bytes(&size, sizeof size);
        items.resize(is_good_ ? size : 0);
    }

    template <class Items>
    void move_all(Items& items) {
        move_size(items);
        move_bytes(items.data(), items.size() * sizeof items[0]);
    }

    /// An array whose shape stays keeps its memory, which it may have borrowed.
    void move_array(Array& array, const std::int64_t* format, std::int64_t rank) {
        Array shape = array;
        move_bytes(&shape, sizeof shape);
        if (is_good_ && (!detail::have_one_shape(array, shape) || (array.blocks == nullptr && shape.blocks != nullptr)))
            is_good_ = detail::allocate_like(array, format, shape, rank);
        const std::int64_t positions = is_good_ ? detail::position_count(array, rank) : 0;
        for (std::int64_t index = 0; index < format[0] && positions > 0; ++index) {
            const detail::Group group(format, index);
            for (std::int64_t plane = 0; plane < group.planes; ++plane) {
                move_bytes(array.blocks[index] + plane * group.blocks(array.capacity) * group.block_bytes,
                           static_cast<std::size_t>(group.blocks(positions) * group.block_bytes));
            }
        }
    }

    bool writes_;
    std::FILE* file_;
    bool is_good_;
};

/// The whole of the other process. Gives its exit status.
[[maybe_unused]] static int serve(EntryFunction (*find)(const char* name), const char* path) {
    Call call;
    std::vector<void*> arguments;
    {
        CallFile input(path, Direction::Read);
        input.move(call);
        for (const Parameter& parameter : call.parameters)
            arguments.push_back(std::calloc(parameter.bytes + parameter.formats.size() * sizeof(Array) + 1, 1));
        if (!input.move_arguments(call, arguments.data())) return EXIT_FAILURE;
    }
    char* printed = nullptr;
    std::size_t size = 0;
    Context context;
    use_threads(context, call.threads);
    context.output = open_memstream(&printed, &size);
    if (!find(call.function.c_str())(&context, arguments.data()))
        render(context.error, [&](const char* text, std::size_t length) { call.error.append(text, length); });
    if (std::fclose(context.output) != 0) return EXIT_FAILURE;
    call.printed.assign(printed, size);

    CallFile output(path, Direction::Write);
    output.move(call);
    return output.move_arguments(call, arguments.data()) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace lay::emulated

#endif
