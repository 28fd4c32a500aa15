find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME editors COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_editors.py)
set_tests_properties(editors PROPERTIES ENVIRONMENT "LAYC=$<TARGET_FILE:layc>")
