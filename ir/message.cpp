#include "ir/message.hpp"

namespace layc::ir {

std::string message_format(const std::string& prefix, const std::vector<std::string>& text,
                           const std::vector<Scalar>& values) {
    std::string format;
    const auto add_literally = [&](const std::string& piece) {
        for (const char character : piece) {
            if (character == '%') format += '%';
            if (character != '\0') format += character;
        }
    };
    add_literally(prefix);
    for (std::size_t index = 0; index < text.size(); ++index) {
        add_literally(text[index]);
        if (index >= values.size()) continue;
        const Scalar scalar = values[index];
        format += scalar == Scalar::Bool  ? "%b"
                  : scalar == Scalar::F32 ? "%f"
                  : scalar == Scalar::F64 ? "%d"
                  : is_signed(scalar)     ? "%i"
                                          : "%u";
    }
    return format;
}

}  // namespace layc::ir
