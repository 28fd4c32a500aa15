find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.lay)
foreach(program ${programs})
    cmake_path(REMOVE_EXTENSION program OUTPUT_VARIABLE name)
    add_test(NAME language/${name}
        COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_test.py $<TARGET_FILE:layc>
            ${CMAKE_CURRENT_SOURCE_DIR}/${program})
    set_tests_properties(language/${name} PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()
