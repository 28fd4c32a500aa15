#include "tests/fuzz/harness.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace layc::fuzz {

std::string scratch_file(std::string_view ending, std::string_view bytes) {
    static struct Scratch {
        std::string path;
        ~Scratch() { std::remove(path.c_str()); }
    } file;
    std::remove(file.path.c_str());
    file.path = std::filesystem::temp_directory_path() / ("lay-fuzz-" + std::to_string(getpid())).append(ending);
    require(bool(std::ofstream(file.path, std::ios::binary) << bytes << std::flush), "the scratch file is written");
    return file.path;
}

void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(std::string("it is not so that ") + promise);
}

}  // namespace layc::fuzz
