# Debian's NumPy belongs to Debian's Python, which need not be the first on the path.
foreach(suite lists stencils)
    add_test(NAME examples/${suite} COMMAND /usr/bin/python3 -B -m unittest test_${suite}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(examples/${suite} PROPERTIES
        ENVIRONMENT "LAYC=$<TARGET_FILE:layc>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
