find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(differential)
lay_sources(differential ${sources})
target_link_libraries(differential PRIVATE
    lay_driver CLI11::CLI11 OpenMP::OpenMP_CXX)
# The emulator's code is built against the headers beside the executable.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include ${CMAKE_CURRENT_BINARY_DIR}/include SYMBOLIC)

add_test(NAME differential COMMAND differential --count 16)
add_test(NAME differential_nests COMMAND differential --nests --count 6)
add_test(NAME differential_stencils COMMAND differential --stencils --count 6)
add_test(NAME differential_lists COMMAND differential --lists --count 4)
add_test(NAME differential_cpp COMMAND differential --seed 1001 --count 4 --layc $<TARGET_FILE:layc>)
add_test(NAME differential_cuda COMMAND differential --seed 2001 --count 8 --cuda)
set_property(TEST differential_cuda PROPERTY ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER} -O0")
# Three threads that spin on fewer cores would only slow each other down.
set_property(TEST differential differential_nests differential_stencils differential_lists differential_cpp
    PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)
