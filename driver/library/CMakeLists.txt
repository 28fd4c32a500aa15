find_package(nlohmann_json REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)

lay_component(lay_driver lay_frontend lay_passes lay_interp lay_jit lay_cpp lay_cuda lay_formats lay_reports lay_runtime)
target_link_libraries(lay_driver
    PRIVATE nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ${HWLOC_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(lay_driver SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})

# `--backend cpp` looks for the runtime's headers relative to the executable, so that an installation can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
    OUTPUT_VARIABLE installed_headers)
set_source_files_properties(toolchain.cpp PROPERTIES
    COMPILE_DEFINITIONS LAY_INSTALLED_HEADERS="${installed_headers}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
