#include "backends/cpp/host/counters.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "backends/cpp/quoting.hpp"

namespace layc::cpp {

std::string declare_counters(const ir::Module& module, const ir::Counters& counters, const std::string& variable) {
    const std::string file = std::filesystem::path(module.files.at(0)).stem().string() + ".profile";
    return fmt::format("    ::lay::detail::CallCounters {}(\"{}\", \"{}\", \"{}\", {}, {});\n", variable, escaped(file),
                       counters.kernel, counters.fingerprint, counters.sums.size(), counters.peaks.size());
}

std::string_view counters_member(const ir::Kernel::Parameter& parameter) {
    const std::string& name = parameter.field.name;
    return name == ir::sums_parameter ? "sums" : name == ir::peaks_parameter ? "peaks" : "";
}

}  // namespace layc::cpp
