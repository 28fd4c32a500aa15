#ifndef LAY_MESSAGE_HPP
#define LAY_MESSAGE_HPP

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdio>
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
        } else if (*at == 'f' || *at == 'd') {
            end = *at == 'f' ? std::to_chars(text, end, single).ptr : std::to_chars(text, end, wide).ptr;
            write(text, static_cast<std::size_t>(end - text));
        } else {
            // For integers std::to_chars is a template, which every host file would have to compile.
            const int size = *at == 'i'
                                 ? std::snprintf(text, sizeof text, "%lld", static_cast<long long>(bits))
                                 : std::snprintf(text, sizeof text, "%llu", static_cast<unsigned long long>(bits));
            write(text, static_cast<std::size_t>(size));
        }
    }
}

}  // namespace lay

#endif
