find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME structure/includes COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_includes.py)
