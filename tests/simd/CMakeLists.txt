# The samples are printed by the C++ back end and built as a demanding user would, so the tests cover the printer, the
# runtime's wrappers and what an optimizer makes of both.
add_library(simd_samples STATIC samples/operations.cpp samples/programs.cpp)
target_link_libraries(simd_samples PUBLIC lay_ir PRIVATE lay_options)

add_executable(print_simd_samples samples/print.cpp)
target_link_libraries(print_simd_samples PRIVATE simd_samples lay_cpp lay_options)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(vector_targets neon)
else()
    set(vector_targets avx2 avx512)
endif()
foreach(target scalar ${vector_targets})
    add_custom_command(OUTPUT printed_${target}.cpp COMMAND print_simd_samples ${target} printed_${target}.cpp
                       DEPENDS print_simd_samples)
    list(APPEND printed printed_${target}.cpp)
endforeach()
add_library(simd_printed STATIC ${printed})
target_link_libraries(simd_printed PRIVATE lay_runtime)
target_compile_options(simd_printed PRIVATE -O2 -g0 -ffp-contract=fast -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

lay_unit_tests(simd_tests simd_samples simd_printed lay_cpp lay_interp)
