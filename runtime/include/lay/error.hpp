#ifndef LAY_ERROR_HPP
#define LAY_ERROR_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <initializer_list>

#include "lay/context.hpp"
#include "lay/message.hpp"

namespace lay {

/// What generated code throws. It is no std::runtime_error because <stdexcept> takes longer to compile than a kernel.
class Error : public std::exception {
public:
    /// The text is that of the messages, one after another.
    [[gnu::cold, gnu::noinline]] explicit Error(std::initializer_list<Message> messages) noexcept {
        const auto write_all = [&](char* text) {
            std::size_t length = 0;
            const auto write = [&](const char* piece, std::size_t size) {
                if (text != nullptr) std::memcpy(text + length, piece, size);
                length += size;
            };
            for (const Message& message : messages) render(message, write);
            return length;
        };
        text_ = static_cast<char*>(std::calloc(write_all(nullptr) + 1, 1));
        write_all(text_);
    }

    Error(const Error& other) noexcept : std::exception(other) {
        const std::size_t size = std::strlen(other.what()) + 1;
        text_ = static_cast<char*>(std::malloc(size));
        if (text_ != nullptr) std::memcpy(text_, other.what(), size);
    }

    Error& operator=(Error other) noexcept {
        char* const kept = text_;
        text_ = other.text_;
        other.text_ = kept;
        return *this;
    }

    ~Error() override { std::free(text_); }

    const char* what() const noexcept override { return text_ != nullptr ? text_ : "error: out of memory"; }

private:
    char* text_;
};

namespace detail {

/// What an accessor calls where a kernel would leave the message in its context.
[[noreturn, gnu::cold, gnu::noinline]] inline void raise_error(const void* format, std::uint64_t first,
                                                               std::uint64_t second, std::uint64_t third) {
    throw Error{Message{static_cast<const char*>(format), {first, second, third}}};
}

[[noreturn, gnu::cold]] inline void fail(const char* format, std::int64_t first = 0, std::int64_t second = 0,
                                         std::int64_t third = 0) {
    raise_error(format, static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(second),
                static_cast<std::uint64_t>(third));
}

inline void check_extent(std::int64_t extent) {
    if (extent < 0) fail("error: an array cannot have the negative extent %i", extent);
}

inline void check_memory(bool acquired) {
    if (!acquired) fail("error: there is not enough memory for the array");
}

}  // namespace detail
}  // namespace lay

#endif
