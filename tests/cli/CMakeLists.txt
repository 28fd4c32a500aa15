find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
    cmake_path(GET suite STEM name)
    add_test(NAME cli/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT "LAYC=$<TARGET_FILE:layc>;CXX=${CMAKE_CXX_COMPILER}")
endforeach()
