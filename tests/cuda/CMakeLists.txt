find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(LAY_NVCC nvcc PATHS /usr/local/cuda/bin)

set(environment "LAYC=$<TARGET_FILE:layc>" "GCC=${LAY_GCC}" "CLANG=${LAY_CLANG}" "CMAKE=${CMAKE_COMMAND}"
    "BUILD=${PROJECT_BINARY_DIR}" "NVCC=${LAY_NVCC}" "FORMATS=" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/host")
foreach(suite placement emulation toolkit)
    add_test(NAME cuda/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cuda/${suite} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(cuda/toolkit PROPERTIES DISABLED $<NOT:$<BOOL:${LAY_NVCC}>>)
