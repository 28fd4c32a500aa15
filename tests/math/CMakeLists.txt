find_library(MPFR_LIBRARY mpfr REQUIRED)
lay_unit_tests(math_tests lay_driver ${MPFR_LIBRARY})
# The C++ back end looks for the runtime's headers beside the executable.
set_target_properties(math_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_tests_properties(math_tests PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
