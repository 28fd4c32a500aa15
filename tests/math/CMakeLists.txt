find_library(MPFR_LIBRARY mpfr REQUIRED)
lay_unit_tests(math_tests lay_driver ${MPFR_LIBRARY})
set_tests_properties(math_tests PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
