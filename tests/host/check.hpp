// Checks that cost next to nothing to compile, since these programs are built several times over.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

inline void require(bool holds, const char* what, const char* file, int line) {
    if (holds) return;
    std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    std::exit(1);
}

#define CHECK(...) require(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

#define CHECK_THROWS(text, ...)                                                                \
    try {                                                                                      \
        __VA_ARGS__;                                                                           \
        require(false, "no error from " #__VA_ARGS__, __FILE__, __LINE__);                     \
    } catch (const lay::Error& error) {                                                        \
        require(std::strstr(error.what(), text) != nullptr, error.what(), __FILE__, __LINE__); \
    }
