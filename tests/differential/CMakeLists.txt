find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(differential)
lay_sources(differential ${sources})
target_link_libraries(differential PRIVATE
    lay_frontend lay_passes lay_interp lay_jit CLI11::CLI11 OpenMP::OpenMP_CXX)

add_test(NAME differential COMMAND differential --count 40)
add_test(NAME differential_cpp COMMAND differential --seed 1001 --count 4 --layc $<TARGET_FILE:layc>)
# Three threads that spin on fewer cores would only slow each other down.
set_property(TEST differential differential_cpp PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)
