if(NOT TARGET layc-mpi)
    return()
endif()
find_package(MPI REQUIRED COMPONENTS C)

list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE flags)
list(APPEND flags ${MPI_C_LIBRARIES})
list(JOIN flags : flags)
set(environment "LAYC=$<TARGET_FILE:layc>" "GCC=${LAY_GCC}" "CLANG=${LAY_CLANG}" "CMAKE=${CMAKE_COMMAND}" "FORMATS="
    "BUILD=${PROJECT_BINARY_DIR}" "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/host" "MPIEXEC=${MPIEXEC_EXECUTABLE}"
    "MPI_FLAGS=${flags}" "NVCC=${LAY_NVCC}")
# Debian's NumPy belongs to Debian's Python, which need not be the first on the path.
foreach(suite host random run)
    add_test(NAME mpi/${suite} COMMAND /usr/bin/python3 -B -m unittest test_${suite}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    # Ranks that wait yield the processor, which takes long beside another busy test.
    set_tests_properties(mpi/${suite} PROPERTIES ENVIRONMENT "${environment}" RUN_SERIAL ON)
endforeach()
