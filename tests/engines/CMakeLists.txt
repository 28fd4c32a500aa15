lay_unit_tests(engines_tests lay_interp lay_jit OpenMP::OpenMP_CXX)
