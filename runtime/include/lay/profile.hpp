// What a header from `layc build --instrument` adds: the counters of all calls, and the file that they end in.
#ifndef LAY_PROFILE_HPP
#define LAY_PROFILE_HPP

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

namespace lay::detail {

inline constexpr const char* profile_format = "lay profile";
inline constexpr int profile_version = 1;

struct KernelCounters {
    /// Neither holds anything that JSON has to escape.
    std::string name;
    std::string fingerprint;
    std::vector<std::uint64_t> sums;
    std::vector<std::uint64_t> peaks;
};

inline std::string profile_text(const std::vector<KernelCounters>& kernels) {
    const auto list = [](const std::vector<std::uint64_t>& numbers) {
        std::string text;
        for (const std::uint64_t number : numbers) text.append(text.empty() ? "" : ",").append(std::to_string(number));
        return text;
    };
    std::string text = "{\"format\": \"";
    text.append(profile_format).append("\", \"version\": ").append(std::to_string(profile_version));
    text.append(", \"kernels\": [");
    for (const KernelCounters& kernel : kernels) {
        text.append(&kernel == kernels.data() ? "" : ",").append("\n  {\"name\": \"").append(kernel.name);
        text.append("\", \"fingerprint\": \"").append(kernel.fingerprint);
        text.append("\",\n   \"sums\": [").append(list(kernel.sums));
        text.append("],\n   \"peaks\": [").append(list(kernel.peaks)).append("]}");
    }
    return text + "\n]}\n";
}

/// Leaves the file as it was if that fails, and then warns.
inline bool replace_profile(const std::string& path, const std::string& text) {
    const std::string beside = path + "." + std::to_string(std::random_device()());
    std::FILE* file = std::fopen(beside.c_str(), "wx");
    const bool is_written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
    const bool is_closed = file != nullptr && std::fclose(file) == 0;
    if (is_written && is_closed && std::rename(beside.c_str(), path.c_str()) == 0) return true;
    std::fprintf(stderr, "warning: cannot write the profile %s: %s\n", path.c_str(), std::strerror(errno));
    if (file != nullptr) std::remove(beside.c_str());
    return false;
}

/// The totals of all instrumented kernels in the process, from any thread.
class Recorder {
public:
    /// It is never destroyed, so that kernels may be called from destructors.
    static Recorder& instance() {
        static Recorder* const recorder = (std::atexit([] { instance().save(); }), new Recorder);
        return *recorder;
    }

    void add(const char* file, const KernelCounters& call) {
        const std::lock_guard lock(mutex_);
        std::vector<KernelCounters>& kernels = files_[file];
        for (KernelCounters& total : kernels) {
            if (total.name != call.name || total.fingerprint != call.fingerprint) continue;
            for (std::size_t k = 0; k < total.sums.size(); ++k) total.sums[k] += call.sums[k];
            for (std::size_t k = 0; k < total.peaks.size(); ++k)
                total.peaks[k] = std::max(total.peaks[k], call.peaks[k]);
            return;
        }
        kernels.push_back(call);
    }

    bool save() {
        const std::lock_guard lock(mutex_);
        const char* folder = std::getenv("LAY_PROFILE_DIR");
        const std::string prefix = folder != nullptr && *folder != 0 ? std::string(folder) + "/" : "";
        bool is_saved = true;
        for (const auto& [file, kernels] : files_) is_saved &= replace_profile(prefix + file, profile_text(kernels));
        return is_saved;
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::vector<KernelCounters>> files_;
};

/// Those of a call that fails are never recorded.
struct CallCounters : KernelCounters {
    const char* file;

    CallCounters(const char* profile, const char* kernel, const char* hash, std::size_t sum_count,
                 std::size_t peak_count)
        : KernelCounters{kernel, hash, std::vector<std::uint64_t>(sum_count), std::vector<std::uint64_t>(peak_count)},
          file(profile) {}

    void record() const { Recorder::instance().add(file, *this); }
};

}  // namespace lay::detail

namespace lay {

/// Writes the profiles now, as the end of the process will. False, after a warning on stderr, if one cannot be written.
inline bool save_profiles() { return detail::Recorder::instance().save(); }

}  // namespace lay

#endif
