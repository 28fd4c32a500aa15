# Debian's NumPy belongs to Debian's Python, which need not be the first on the path.
add_test(NAME examples/stencils COMMAND /usr/bin/python3 -B -m unittest test_stencils
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(examples/stencils PROPERTIES
    ENVIRONMENT "LAYC=$<TARGET_FILE:layc>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
