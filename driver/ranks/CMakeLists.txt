# `layc run --mpi` is a program of its own, so that layc builds and starts without MPI.
find_package(MPI 3.0 COMPONENTS C)
if(NOT MPI_C_FOUND)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(layc-mpi)
lay_sources(layc-mpi ${sources})
target_link_libraries(layc-mpi PRIVATE lay_commands MPI::MPI_C OpenMP::OpenMP_CXX)
set_target_properties(layc-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(layc layc-mpi)
install(TARGETS layc-mpi)
