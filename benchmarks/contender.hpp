// What C++ contenders share, so that they are fed and timed as `layc run --repeat` feeds and times a kernel.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <new>
#include <span>
#include <system_error>
#include <vector>

namespace contender {

/// Files hold bare values, as numpy's `tofile` writes them. Changes to the values do not reach the file.
template <class T>
std::span<T> read(const char* path) {
    const std::size_t bytes = std::filesystem::file_size(path);
    const int file = open(path, O_RDONLY);
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path);
    close(file);
    return {static_cast<T*>(memory), bytes / sizeof(T)};
}

template <class T>
void write(const char* path, std::span<T> values) {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    file.close();
}

/// On huge pages, as Lay's large arrays are. It lasts as long as the program.
template <class T>
T* allocate(std::size_t count) {
    constexpr std::align_val_t huge_page{2 << 20};
    void* const memory = operator new(count * sizeof(T), huge_page);
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
}

/// Pushes everything else out of the caches.
inline void flush_caches() {
    static std::vector<char> filler(512 << 20);
    for (std::size_t at = 0; at < filler.size(); at += 64) static_cast<volatile char&>(filler[at]) = 1;
}

/// Reports the best time of `kernel`, with its inputs restored before each run.
template <class Restore, class Kernel>
void measure(int repeats, Restore restore, Kernel kernel) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    auto best = Milliseconds::max();
    for (int repeat = 0; repeat < repeats; ++repeat) {
        restore();
        const auto start = std::chrono::steady_clock::now();
        kernel();
        best = std::min<Milliseconds>(best, std::chrono::steady_clock::now() - start);
    }
    std::fprintf(stderr, "kernel time: best %.3f ms\n", best.count());
}

}  // namespace contender
