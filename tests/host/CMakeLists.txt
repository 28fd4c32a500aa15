find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(host_program main.cpp containers.cpp kernels.cpp orders.cpp storage.cpp)
lay_add_kernels(host_program particles.lay double.lay vec.lay stored.lay ordered.lay)
target_link_libraries(host_program PRIVATE Lay::formats)
target_compile_options(host_program PRIVATE -O0)
add_test(NAME host/program COMMAND host_program)

add_executable(host_lists lists.cpp)
lay_add_kernels(host_lists lists.lay)
target_link_libraries(host_lists PRIVATE Lay::formats)
target_compile_options(host_lists PRIVATE -O0)
add_test(NAME host/lists COMMAND host_lists)

foreach(target native avx2)
    add_executable(host_edges_${target} edges.cpp)
    lay_add_kernels(host_edges_${target} edges.lay OPTIONS --target ${target})
    target_link_libraries(host_edges_${target} PRIVATE OpenMP::OpenMP_CXX)
    target_compile_options(host_edges_${target} PRIVATE -O0)
    add_test(NAME host/edges/${target} COMMAND host_edges_${target})
endforeach()

set(environment
    "LAYC=$<TARGET_FILE:layc>" "GCC=${LAY_GCC}" "CLANG=${LAY_CLANG}" "CMAKE=${CMAKE_COMMAND}"
    "BUILD=${PROJECT_BINARY_DIR}"
    "FORMATS=$<TARGET_FILE:lay_host_formats>:$<TARGET_FILE:lay_formats>:$<TARGET_FILE:PNG::PNG>")
foreach(suite compilers.Gcc compilers.Clang compilers.Lists examples instrument linking package)
    add_test(NAME host/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(host/${suite} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
