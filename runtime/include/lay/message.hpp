#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "lay/context.hpp"

namespace lay {

/// Hands the message to `write(const char* text, std::size_t size)`, piece by piece.
template <class Write>
void render(const Message& message, Write&& write) {
    const std::uint64_t* value = message.values;
    for (const char* at = message.format; *at != '\0'; ++at) {
        if (*at != '%' || *++at == '%') {
            write(at, 1);
            continue;
        }
        const std::uint64_t bits = *value++;
        const auto single = __builtin_bit_cast(float, static_cast<std::uint32_t>(bits));
        const auto wide = __builtin_bit_cast(double, bits);
        char text[32];
        char* end = text + sizeof text;
        if (*at == 'b') {
            write(bits != 0 ? "true" : "false", bits != 0 ? 4 : 5);
        } else if ((*at == 'f' && __builtin_isnan(single)) || (*at == 'd' && __builtin_isnan(wide))) {
            write("nan", 3);
        } else {
            end = *at == 'f'   ? std::to_chars(text, end, single).ptr
                  : *at == 'd' ? std::to_chars(text, end, wide).ptr
                  : *at == 'i' ? std::to_chars(text, end, static_cast<std::int64_t>(bits)).ptr
                               : std::to_chars(text, end, bits).ptr;
            write(text, static_cast<std::size_t>(end - text));
        }
    }
}

}  // namespace lay
