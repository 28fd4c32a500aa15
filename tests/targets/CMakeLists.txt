find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(environment "LAYC=$<TARGET_FILE:layc>" "GCC=${LAY_GCC}" "CLANG=${LAY_CLANG}" "CMAKE=${CMAKE_COMMAND}"
    "BUILD=${PROJECT_BINARY_DIR}" "FORMATS=" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/host")
foreach(suite dispatch neon standalone)
    add_test(NAME targets/${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(targets/${suite} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
# These take the machine for an x86-64 one, which emulates the others.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set_tests_properties(targets/dispatch targets/neon PROPERTIES DISABLED ON)
endif()
