// Brackets for code that uses an instruction set which the user's flags may not enable.
#ifndef LAY_SIMD_TARGET_HPP
#define LAY_SIMD_TARGET_HPP

// Nothing here may exist out of line: the linker could pick a copy that was built for another processor.
#define LAY_INLINE [[gnu::always_inline]] inline

#define LAY_PRAGMA(text) _Pragma(#text)

// GCC 12 takes the "undefined" registers inside its own intrinsics for uninitialized ones, and without optimization
// its intrinsics are macros that mix signs.
#if defined(__clang__)
#define LAY_BEGIN_TARGET(features) \
    LAY_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define LAY_END_TARGET LAY_PRAGMA(clang attribute pop)
#else
#define LAY_BEGIN_TARGET(features)                             \
    LAY_PRAGMA(GCC push_options)                               \
    LAY_PRAGMA(GCC target(features))                           \
    LAY_PRAGMA(GCC diagnostic push)                            \
    LAY_PRAGMA(GCC diagnostic ignored "-Wuninitialized")       \
    LAY_PRAGMA(GCC diagnostic ignored "-Wmaybe-uninitialized") \
    LAY_PRAGMA(GCC diagnostic ignored "-Wsign-conversion")
#define LAY_END_TARGET LAY_PRAGMA(GCC diagnostic pop) LAY_PRAGMA(GCC pop_options)
#endif

// A kernel may use any name, ignore a value or compare what cannot differ, and none of it is the host's concern.
#define LAY_BEGIN_GENERATED                                        \
    LAY_PRAGMA(GCC diagnostic push)                                \
    LAY_PRAGMA(GCC diagnostic ignored "-Wshadow")                  \
    LAY_PRAGMA(GCC diagnostic ignored "-Wunused-variable")         \
    LAY_PRAGMA(GCC diagnostic ignored "-Wunused-but-set-variable") \
    LAY_PRAGMA(GCC diagnostic ignored "-Wunused-parameter")        \
    LAY_PRAGMA(GCC diagnostic ignored "-Wuninitialized")           \
    LAY_PRAGMA(GCC diagnostic ignored "-Wtype-limits")             \
    LAY_PRAGMA(GCC diagnostic ignored "-Wtautological-compare")    \
    LAY_PRAGMA(GCC diagnostic ignored "-Wfloat-equal")
#define LAY_END_GENERATED LAY_PRAGMA(GCC diagnostic pop)

#endif
