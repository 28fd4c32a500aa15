// Errors and scalars, between the compiler's forms and the library's.
#include <fmt/core.h>

#include "driver/embedding/states.hpp"

namespace lay::jit {
namespace {

template <class T>
ir::Bits bits_as(ir::Scalar scalar, const Number& number) {
    const T value = detail::number_as<T>(number);
    if constexpr (std::is_floating_point_v<T>) {
        return ir::float_bits(scalar, value);
    } else {
        return static_cast<ir::Bits>(value);
    }
}

}  // namespace

Diagnostic diagnostic_of(const driver::Finding& finding) {
    return {finding.is_error, finding.file, finding.line, finding.column, finding.message, finding.text};
}

Error current_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const driver::LocatedError& error) {
        std::vector<Diagnostic> diagnostics;
        for (const driver::Finding& finding : error.findings) diagnostics.push_back(diagnostic_of(finding));
        return diagnostics.empty() ? Error(error.what()) : Error(std::move(diagnostics));
    } catch (const layc::formats::Error& error) {
        return Error(std::vector{Diagnostic{.message = error.what(), .text = std::string(error.what()) + "\n"}});
    } catch (const std::bad_alloc&) {
        return Error("there is not enough memory");
    } catch (const std::runtime_error& error) {
        return Error(error.what());
    } catch (const std::exception& error) {
        return Error(fmt::format("this is a bug in Lay: {}", error.what()));
    }
}

Number number_in(ir::Scalar scalar, ir::Bits bits) {
    if (scalar == ir::Scalar::Bool) return bits != 0;
    if (is_float(scalar)) return ir::float_value(scalar, bits);
    return is_signed(scalar) ? Number(static_cast<std::int64_t>(bits)) : Number(bits);
}

ir::Bits bits_for(ir::Scalar scalar, const Number& number, const std::string& place) {
    // In the order of ir::Scalar.
    static constexpr std::array converters{bits_as<bool>,          bits_as<std::int8_t>,   bits_as<std::int16_t>,
                                           bits_as<std::int32_t>,  bits_as<std::int64_t>,  bits_as<std::uint8_t>,
                                           bits_as<std::uint16_t>, bits_as<std::uint32_t>, bits_as<std::uint64_t>,
                                           bits_as<float>,         bits_as<double>};
    try {
        return converters.at(static_cast<std::size_t>(scalar))(scalar, number);
    } catch (const Error& error) {
        throw Error(fmt::format("{}, the type of '{}'", error.diagnostics().front().message, place));
    }
}

}  // namespace lay::jit
