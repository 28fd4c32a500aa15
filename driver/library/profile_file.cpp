#include "driver/library/profile_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <lay/profile.hpp>
#include <nlohmann/json.hpp>

#include "driver/library/errors.hpp"
#include "formats/files.hpp"

namespace layc::driver {

Recording read_profile_file(const std::string& path) {
    const formats::File file(std::fopen(path.c_str(), "rb"));
    const nlohmann::json root = file ? nlohmann::json::parse(file.get(), nullptr, false) : nlohmann::json();
    if (!file || std::ferror(file.get()) != 0) {
        throw Error(fmt::format("cannot read the profile {}: {}", path, system_message(errno)));
    }
    const auto damaged = [&] {
        return Error(fmt::format("{} is damaged, or is no profile; 'layc profile -o' writes one", path));
    };
    const auto are_counts = [](const nlohmann::json& list) {
        return std::all_of(list.begin(), list.end(), [](auto& number) { return number.is_number_unsigned(); });
    };
    try {
        if (root.at("format") != lay::detail::profile_format) throw damaged();
        if (const int version = root.at("version").get<int>(); version != lay::detail::profile_version) {
            throw Error(fmt::format("the profile {} has version {}, but this layc reads version {}; record it again",
                                    path, version, lay::detail::profile_version));
        }
        Recording recording{path};
        for (const nlohmann::json& kernel : root.at("kernels")) {
            if (!are_counts(kernel.at("sums")) || !are_counts(kernel.at("peaks"))) throw damaged();
            ir::Counters& counters = recording.kernels.emplace_back();
            kernel.at("name").get_to(counters.kernel);
            kernel.at("fingerprint").get_to(counters.fingerprint);
            kernel.at("sums").get_to(counters.sums);
            kernel.at("peaks").get_to(counters.peaks);
        }
        return recording;
    } catch (const nlohmann::json::exception&) {
        throw damaged();
    }
}

std::string profile_file_text(const std::vector<ir::Counters>& kernels) {
    std::vector<lay::detail::KernelCounters> plain;
    plain.reserve(kernels.size());
    for (const auto& [name, fingerprint, sums, peaks] : kernels) plain.push_back({name, fingerprint, sums, peaks});
    return lay::detail::profile_text(plain);
}

}  // namespace layc::driver
